// The findings, each of which opens to its evidence, its stacks and its cure.

const place = (call) => [code(call.api ?? call.function), " at ", code(call.site)];
const lines = (list, tell) => list?.length && list.map((each) => html("div", tell(each)));
const loss = (toll) => (toll.upper_bound ? "up to " : "") + duration(toll.lost_ns);

function stuckFacts(found) {
  return [
    ["Stuck for", `${duration(found.stuck_ns)}, on thread ${found.thread} of process ${found.pid}`],
    ["CPU use", found.cpu_percent !== null && `${found.cpu_percent}%`],
    ["Inside", found.in_call && place(found.in_call)],
    ["Waiting for the GIL", found.gil && duration(found.gil.waiting_ns)],
    ["GIL held in", found.gil?.holder && place(found.gil.holder)],
    ["Queued behind it", found.queued_behind && counted(found.queued_behind, "callback")],
    ["Waiting threads", lines(found.waiting_threads, (call) =>
      [`${call.thread}, for ${duration(call.waited_ns)} in `, place(call)])],
  ];
}

function evidence(found) {
  return facts([
    ["Cure", found.cure && html("span.cure", found.cure)],
    ["CUDA error", found.status && String(found.status)],
    ["Size", found.bytes && bytes(found.bytes)],
    ["Rate", found.kind !== "never-fired" && found.bytes_per_second &&
      `${bytes(found.bytes_per_second)}/s`],
    ["Pointers", found.sample_pointers.length && code(found.sample_pointers.join(" "))],
    ...("stuck_ns" in found ? stuckFacts(found) : []),
    ["Held up", lines(found.victims, (victim) =>
      [code(victim.function), `, ${counted(victim.count, "time")}, by ${loss(victim)} in all`])],
    ["Held by", lines(found.holders, (holder) =>
      [`${holder.kind} from `, code(holder.site), `, ${counted(holder.references, "reference")}`])],
    ["Calls", lines(found.calls, (call) => [place(call), `, ${counted(call.count, "time")}`])],
    ["Defined at", found.defined_at && code(found.defined_at)],
    ["Registered with", code(found.api)],
    ["Registered at", stack(found.stack)],
    ["Native stack", stack(found.native_stack)],
    ["Freed at", stack(found.free_stack)],
  ]);
}

function findingsSection(findings) {
  const cards = findings.map((found) =>
    html(`details.finding.${found.severity}`,
      html("summary",
        html("span.badge", found.severity), html("b", found.kind), " ",
        `${counted(found.count, found.noun)} ${found.meaning}`,
        html("div.where", code(found.function), " at ", code(found.site))),
      evidence(found)));
  if (cards.length) cards[0].open = true;
  return cards.length && section("Findings", cards);
}
