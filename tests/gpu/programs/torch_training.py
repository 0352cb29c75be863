"""usage: torch_training.py STEPS. Forks loader workers after CUDA is up, and replays a graph."""

import sys

import torch

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1)).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
samples = torch.utils.data.TensorDataset(torch.randn(32 * int(sys.argv[1]), 64))
for (batch,) in torch.utils.data.DataLoader(samples, 32, num_workers=2, pin_memory=True):
    batch = batch.cuda(non_blocking=True)
    loss = (model(batch) - batch[:, :1]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

graph, count = torch.cuda.CUDAGraph(), torch.zeros(1, device="cuda")
with torch.cuda.graph(graph):
    count += 1
for _ in range(5):
    graph.replay()
print(f"{loss.item():.4f}", count.item())
