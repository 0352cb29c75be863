// What the callback threads ran around each of the slowest firings.

const MOST_LANES = 8;

function waitBars(scene, x) {
  let at = scene.at_ns - scene.latency_ns;
  return (scene.cause ? PARTS : [["latency_ns", "waiting"]]).map(([part, name]) => {
    const from = at;
    at += scene[part];
    return box(part, x(from), 8, x(at) - x(from), 14, `${name}: ${duration(scene[part])}`);
  });
}

function timeline(scene) {
  const [left, right] = [110, 1030], reach = Math.max(scene.latency_ns, 1000);
  const from = scene.at_ns - 1.15 * reach, until = scene.at_ns + 0.35 * reach;
  const x = (ns) => left + (right - left) * Math.min(Math.max((ns - from) / (until - from), 0), 1);
  const runs = scene.runs.filter(([, , start, end]) => end >= from && start <= until);
  const isLate = ([, , start]) => start === scene.at_ns;
  const threads = [...new Set([...runs.filter(isLate), ...runs].map(([thread]) => thread))];
  const lanes = threads.slice(0, MOST_LANES), bottom = 34 + 30 * lanes.length;
  runs.sort((a, b) => isLate(a) - isLate(b)); // so that it is drawn on top
  const bars = runs.filter(([thread]) => lanes.includes(thread)).map((run) => {
    const [thread, index, start, end] = run, name = scene.names[index];
    const y = 34 + 30 * lanes.indexOf(thread), width = Math.max(x(end) - x(start), isLate(run) ? 3 : 1);
    return [
      box(isLate(run) ? "late" : "pale", x(start), y, width, 22, `${name}: ${duration(end - start)}`),
      !isLate(run) && width > 7 * name.length + 12 &&
        fill(label(x(start) + 6, y + 15, "start", name), { class: "name" }, []),
    ];
  });
  const unknown = [[from, scene.known_from_ns], [scene.known_until_ns, until]].map(([start, end]) =>
    box("unknown", x(start), 30, Math.max(x(end) - x(start), 0), bottom - 30, "Beyond the trace, or the runs kept"));
  const ticks = timeTicks(from - scene.at_ns, until - scene.at_ns, 10, (ns) => x(ns + scene.at_ns),
    0, bottom, (ns) => (ns < 0 ? "−" : "+") + duration(Math.abs(ns)));
  return [
    picture(1060, bottom + 22, "Timeline of the callback threads", unknown, ticks,
      label(0, 19, "start", "its wait"), waitBars(scene, x), bars,
      lanes.map((thread, i) => label(0, 49 + 30 * i, "start", `thread ${thread}`))),
    html("figcaption",
      scene.cause ? PARTS.map(([part, name]) => key(part, `${name} ${duration(scene[part])}`))
        : key("latency_ns", "waiting, not split"),
      key("late", "this firing"), key("pale", "other runs"), key("unknown", "not known"),
      scene.behind && html("span", "Behind ", code(scene.behind), ". "),
      threads.length > lanes.length && `${counted(threads.length - lanes.length, "more thread")} not shown.`),
  ];
}

function timelineSection(scenes) {
  const drawing = html("div");
  const choice = html("select", scenes.map((scene) => html("option",
    `${duration(scene.latency_ns)} · ${scene.function} · fired at ${duration(scene.at_ns)}`,
    scene.pid && ` in process ${scene.pid}`)));
  choice.ariaLabel = "Firing";
  choice.onchange = () => drawing.replaceChildren(...timeline(scenes[choice.selectedIndex]));
  choice.onchange();
  return section("The slowest firings", html("figure.card", choice, drawing));
}
