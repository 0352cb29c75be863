import cupy

seen = []


def on_host(number):
    seen.append(number)


def on_stream(stream, status, number):
    seen.append((status, number))


with cupy.cuda.Stream() as queue:
    values = cupy.arange(1000)
    for number in range(30):
        values += number
        queue.launch_host_func(on_host, number)  # @host
    for number in range(20):
        queue.add_callback(on_stream, number)  # @stream
    queue.synchronize()
print(seen, int(values.sum()))
