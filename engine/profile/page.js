"use strict";
// Draws the Page of page.go. Strings reach the document only as text nodes, through make.
const page = JSON.parse(document.getElementById("data").textContent);
const operators = page.Operators ?? [], stages = page.Stages ?? [], tasks = page.Tasks ?? [];

function make(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => make(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => make(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const tip = text => svg("title", {}, text);
const section = (title, note, ...body) => html("section", {}, html("h2", {}, title), note && html("p", {class: "faint"}, note), body);
const terms = pairs => pairs.filter(Boolean).map(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]);

const sum = values => values.reduce((a, b) => a + b, 0);
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const cut = (text, most) => text.length > most ? text.slice(0, most - 1) + "…" : text;
const rounded = n => String(Number(n.toPrecision(3)));
const exact = n => n >= 1e18 ? n.toExponential(1) : Math.round(n).toLocaleString("en");
const brief = n => n >= 1e15 ? n.toExponential(0) : Math.round(n).toLocaleString("en", {notation: "compact", maximumSignificantDigits: 3});
const time = ns => ns >= 1e9 ? rounded(ns / 1e9) + " s" : ns >= 1e6 ? rounded(ns / 1e6) + " ms" : Math.round(ns / 1e3) + " µs";
const percent = share => Math.round(100 * share) + "%";
function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 4);
  return rounded(n / 1024 ** power) + " " + ["B", "KiB", "MiB", "GiB", "TiB"][power];
}

function header() {
  const totals = [
    ["Time", time(page.Took)], ["Cores", exact(page.Cores)], operators.length && ["Rows read", exact(page.RowsRead)],
    ["Tasks", exact(page.TaskCount)], ["Retries", exact(page.Retries)], ["Spilled", bytes(page.SpilledBytes)],
    ["Cache hits / misses", `${exact(page.CacheHits)} / ${exact(page.CacheMisses)}`], ["Evictions", exact(page.Evictions)],
    ["Garbage collector", percent(Math.min(page.Collector / Math.max(page.Took * page.Cores, 1), 1))],
    ["Work / longest chain", `${time(page.Work)} / ${time(page.Chain)}`], ["Speed-up on 16 cores, by a model", page.SpeedUp.toFixed(1)],
  ];
  return html("header", {},
    html("h1", {}, "Flint profile · ", html("span", {class: page.Outcome === "finished" ? "good" : "hot"}, page.Outcome)),
    html("p", {id: "summary"}, page.Summary),
    page.Failure && html("p", {class: "hot wrapped"}, page.Failure),
    (page.Warnings ?? []).map(warning => html("p", {class: "hot"}, "Warning: " + warning)),
    html("dl", {class: "totals"}, terms(totals).map(pair => html("div", {}, pair))),
    html("pre", {id: "query", class: "card wrapped"}, page.Title));
}

// The plan.

const box = {width: 220, height: 56, column: 236, row: 74, margin: 40};
const timeOf = operator => operator.Figures?.Time ?? 0;
const totalTime = Math.max(sum(operators.map(timeOf)), 1);
const isSurprise = f => f.Rows >= 1000 && f.Rows >= 10 * f.Estimated;

// arrange puts subtrees side by side, as close as their outlines let them, with the deepest at offset 0, which keeps a
// long chain of joins straight. An outline has the first and last column at each depth.
function arrange(nodes) {
  const outline = [];
  for (const node of nodes) {
    const own = [[0, 0], ...arrange(node.inputs)];
    node.depth = own.length;
    node.offset = largest(own.map(([first], depth) => outline[depth] ? outline[depth][1] + 1 - first : 0));
    own.forEach(([first, last], depth) => outline[depth] = [outline[depth]?.[0] ?? first + node.offset, last + node.offset]);
  }
  const shift = nodes.reduce((a, b) => b.depth > a.depth ? b : a, nodes[0])?.offset;
  for (const node of nodes) node.offset -= shift;
  return outline.map(([first, last]) => [first - shift, last - shift]);
}

// layOut gives each operator its place, and returns the size of the drawing.
function layOut() {
  for (const operator of operators) {
    operator.inputs = [];
    operators[operator.Parent]?.inputs.push(operator);
  }
  const outline = arrange(operators.filter(operator => operator.Parent < 0));
  const left = largest(outline.map(([first]) => -first)), right = largest(outline.map(([, last]) => last));
  for (const operator of operators) {
    const parent = operators[operator.Parent] ?? {x: box.margin + left * box.column, y: box.margin - box.row};
    [operator.x, operator.y] = [parent.x + operator.offset * box.column, parent.y + box.row];
  }
  return [(left + right) * box.column + box.width + 2 * box.margin, outline.length * box.row + box.margin];
}

function edge(operator) {
  const parent = operators[operator.Parent], middle = box.width / 2, bottom = parent.y + box.height;
  const entry = parent.x + middle + Math.sign(operator.x - parent.x) * middle / 2;
  return svg("path", {
    class: "edge", "stroke-width": 1 + Math.log10(1 + (operator.Figures?.Rows ?? 0)) / 2,
    d: `M${operator.x + middle} ${operator.y}V${(operator.y + bottom) / 2}H${entry}V${bottom}`,
  });
}

function drawOperator(operator) {
  const f = operator.Figures, share = timeOf(operator) / totalTime, size = {width: box.width, height: box.height, rx: 6};
  const onKey = event => event.key === "Enter" && choose(operator);
  return operator.element = svg("g", {
    class: f ? "operator" : "operator idle", transform: `translate(${operator.x} ${operator.y})`, tabindex: 0, role: "button",
    click: () => choose(operator), keydown: onKey,
  },
    tip(operator.Name + " " + operator.Detail),
    operators.some(other => other.Plan && other !== operator) && operator.Plan && svg("text", {class: "faint", y: -6}, cut(operator.Plan, 32)),
    svg("rect", {class: "box", ...size}), svg("rect", {class: "heat", opacity: 0.5 * share ** 0.7, ...size}),
    svg("text", {class: "name", x: 8, y: 16}, cut(operator.Name, 28)),
    svg("text", {class: "small faint", x: 8, y: 32}, cut([f?.Stage && "stage " + f.Stage, operator.Subject].filter(Boolean).join(", "), 32)),
    svg("text", {class: "small", x: 8, y: 48}, f ? brief(f.Rows) + (f.Rows === 1 ? " row " : " rows ") : "did not run",
      f && svg("tspan", {class: isSurprise(f) ? "hot" : "faint"}, `est. ${brief(f.Estimated)}`)),
    f && svg("text", {class: "small name", x: box.width - 8, y: 48, "text-anchor": "end"}, time(f.Time)));
}

const details = html("div", {id: "details"});

function choose(operator) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  operator.element.classList.add("chosen");
  const f = operator.Figures;
  details.replaceChildren(html("div", {},
    html("h3", {}, operator.Name, f?.Stage && " · stage " + f.Stage),
    f && html("dl", {}, terms([
      ["Time", `${time(f.Time)}, ${percent(f.Time / totalTime)} of the work`], ["Rows", exact(f.Rows)], ["Estimated", exact(f.Estimated)],
      f.PeakBytes && ["Peak memory", bytes(f.PeakBytes)], f.SpilledBytes && ["Spilled", bytes(f.SpilledBytes)],
    ])),
    (f?.Notes ?? []).map(note => html("p", {class: "wrapped"}, note)),
    f && operator.Detail.includes(", RuntimeFilters: [") && html("p", {}, "The estimate is of the rows before runtime filters."),
    html("pre", {class: "wrapped faint"}, operator.Detail)));
}

function plan() {
  const [width, height] = layOut();
  const drawing = svg("svg", {viewBox: `0 0 ${width} ${height}`, width, height},
    operators.filter(operator => operator.Parent >= 0).map(edge), operators.map(drawOperator));
  const drag = event => event.buttons === 1 && event.pointerType === "mouse" && graph.scrollBy(-event.movementX, -event.movementY);
  const graph = html("div", {id: "graph", pointermove: drag}, drawing);
  let scale = 1;
  function view(newScale, x = (graph.scrollLeft + graph.clientWidth / 2) / scale, y = (graph.scrollTop + graph.clientHeight / 2) / scale) {
    scale = Math.min(Math.max(newScale, 0.02), 2);
    make(drawing, {width: width * scale, height: height * scale}, []);
    graph.scrollTo(x * scale - graph.clientWidth / 2, y * scale - graph.clientHeight / 2);
  }
  function reveal(operator) {
    choose(operator);
    view(Math.max(scale, 1), operator.x + box.width / 2, operator.y + box.height / 2);
  }
  const fitting = () => Math.min(graph.clientWidth / width, (Math.min(0.78 * innerHeight, 900) - 20) / height, 1), fit = () => view(fitting());
  const slowest = operators.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(0, 6);
  queueMicrotask(() => {
    reveal(slowest[0]);
    if (fitting() >= 0.75) fit();
  });
  return section("Plan", "Rows flow upwards. An operator's time is its own, summed over its tasks; the redder, the longer.",
    html("div", {class: "plan"},
      html("div", {class: "card frame"}, graph, html("div", {class: "zoom"},
        html("button", {click: () => view(scale / 1.4), "aria-label": "Zoom out"}, "−"),
        html("button", {click: () => view(scale * 1.4), "aria-label": "Zoom in"}, "+"), html("button", {id: "fit", click: fit}, "Fit"))),
      html("div", {class: "card side"}, html("h3", {}, "Slowest operators"),
        slowest.map(operator => html("button", {class: "slow", click: () => reveal(operator)},
          html("span", {}, operator.Name + " ", html("span", {class: "faint"}, operator.Subject)),
          html("b", {}, percent(timeOf(operator) / totalTime)))),
        details)));
}

// The timeline.

// lanes deals spans into rows, so that no two in a row overlap.
function lanes(spans) {
  const rows = [];
  for (const span of spans.toSorted((a, b) => a.Begin - b.Begin)) {
    const free = rows.find(row => row.at(-1).End <= span.Begin);
    if (free) free.push(span);
    else rows.push([span]);
  }
  return rows;
}

function taskText(task) {
  return [`${stages[task.Stage - 1].Name}, ${task.Partition < 0 ? "finishing" : "partition " + task.Partition}`, time(task.End - task.Begin),
    task.Attempt && "attempt " + (task.Attempt + 1), task.Locality, task.Failure].filter(Boolean).join("\n");
}

function timeline() {
  const width = 1200, left = 130, step = 22, x = ns => left + (width - left - 10) * ns / Math.max(page.Took, 1);
  const names = [...new Set(stages.map(stage => stage.Name))], shade = stage => "shade" + names.indexOf(stage.Name) % 6;
  const rows = lanes(stages).map((spans, i) => ({label: i ? "" : "Stages", spans}));
  for (const executor of [...new Set(tasks.map(task => task.Executor))].sort()) {
    lanes(tasks.filter(task => task.Executor === executor)).forEach((spans, i) =>
      rows.push({label: `${executor ? cut(executor, 11) + ", core" : "Core"} ${i + 1}`, spans, ofTasks: true}));
  }
  function bar(span, ofTasks, y) {
    const length = x(span.End || page.Took) - x(span.Begin), place = {x: x(span.Begin), y, width: Math.max(length, 0.6), height: step - 4};
    if (ofTasks) {
      const color = span.Failure && page.Outcome !== "cancelled" ? "failed" : shade(stages[span.Stage - 1]);
      return svg("rect", {class: `task ${color} ${length < 3 ? "thin" : ""}`, ...place}, tip(taskText(span)));
    }
    return svg("g", {}, tip(`${span.Name}\n${span.Done} of ${span.Partitions} partitions\n${time((span.End || page.Took) - span.Begin)}`),
      svg("rect", {class: shade(span), opacity: 0.45, rx: 3, ...place}),
      length > 7 * span.Name.length + 6 && svg("text", {x: place.x + 4, y: y + 13}, span.Name));
  }
  const height = step * (rows.length + 1), unit = 10 ** Math.floor(Math.log10(Math.max(page.Took, 1) / 8));
  const tick = [1, 2, 5, 10].map(n => n * unit).find(n => page.Took / n <= 8);
  const ticks = Array.from({length: Math.floor(0.96 * page.Took / tick) + 1}, (_, i) => [
    svg("line", {class: "grid", x1: x(i * tick), x2: x(i * tick), y1: 0, y2: height}),
    svg("text", {class: "faint", x: x(i * tick) + 3, y: 12}, i ? time(i * tick) : "0")]);
  const partial = tasks.length < page.TaskCount ? ` Only the first ${exact(tasks.length)} tasks are drawn.` : "";
  return section("Stages and tasks", "Point at a bar for its figures. A gap is planning, or waiting for the result to be read." + partial,
    html("div", {id: "timeline", class: "card"}, svg("svg", {viewBox: `0 0 ${width} ${height}`}, ticks, rows.map((row, i) => [
      svg("text", {class: "faint", y: step * (i + 1) + 13}, row.label), row.spans.map(span => bar(span, row.ofTasks, step * (i + 1)))]))));
}

// The shuffles.

function sizes(label, values, top, marksSkew) {
  const sorted = values.toSorted((a, b) => a - b), median = sorted[(sorted.length - 1) >> 1], each = Math.ceil(values.length / 256);
  const bars = Array.from({length: Math.ceil(values.length / each)}, (_, i) => largest(values.slice(i * each, (i + 1) * each)));
  return [
    html("p", {}, html("b", {}, label), `: ${exact(values.length)}, median ${bytes(median)}, largest ${bytes(sorted.at(-1))}`),
    svg("svg", {class: "bars", viewBox: `0 0 ${Math.max(bars.length, 8)} 1`, preserveAspectRatio: "none"}, bars.map((size, i) =>
      svg("rect", {class: marksSkew && size > 5 * median && size > 1 << 20 ? "hot" : "", x: i, width: 0.85, y: 1 - size / top, height: size / top},
        tip(`partition ${i * each}: ${bytes(size)}`)))),
  ];
}

function shuffle(s) {
  const top = Math.max(largest(s.Written), largest(s.Read ?? []), 1);
  const retries = tasks.filter(task => task.Attempt && task.Partition >= 0 && stages[task.Stage - 1].Name === s.Stage).length;
  return html("div", {class: "card shuffle"},
    html("h3", {}, `${s.Stage} · ${bytes(sum(s.Written))}`,
      s.SpilledBytes && html("span", {class: "hot"}, ` · spilled ${bytes(s.SpilledBytes)}`),
      retries && html("span", {class: "hot"}, ` · ${retries} retried`)),
    s.Layout && html("p", {class: "faint"}, cut(s.Layout, 120), s.ReadAs && "; " + s.ReadAs.split(",")[0].replace("skewed", "split")),
    sizes("Written", s.Written, top, true), s.Read && sizes("Read", s.Read, top, false),
    s.HeavyKeys && html("p", {class: "hot"}, "Heaviest keys: " + s.HeavyKeys.join(", ")));
}

// The decisions.

function revision(r) {
  const side = (title, lines, mark) => html("div", {class: "card"}, html("h3", {}, title),
    html("pre", {}, lines.map(line => html("div", {class: line.Changed ? mark : ""}, line.Text))));
  function open({target}) {
    if (target.childElementCount > 1) return;
    target.append(html("div", {class: "sides"}, side("Before", r.Before, "gone"), side("After", r.After, "new")));
    // Both plans scroll to where they part, which in a large one is far down and far in.
    const first = Math.max(r.After.findIndex((line, i) => line.Text !== r.Before[i]?.Text), 0), indent = r.After[first].Text.search(/\w/);
    for (const lines of target.querySelectorAll("pre")) lines.scrollTo(7 * (indent - 24), 18 * (first - 4));
  }
  return html("div", {class: "revision"},
    r.Decisions.map(d => html("p", {}, html("b", {class: d.Taken ? "good" : "faint"}, (d.Taken ? "Taken: " : "Declined: ") + d.Rule), " — " + d.Reason)),
    r.Before && html("details", {toggle: open}, html("summary", {class: "faint"}, "The plan before and after")));
}

// The optimizer's steps.

function rewrites({Steps: steps = [], JoinOrders: orders = [], Omitted: omitted}) {
  const lines = html("pre", {id: "diff", tabindex: 0}), marks = {"-": "gone", "+": "new"};
  const menu = html("select", {"aria-label": "Step", change: () => show(menu.selectedIndex)},
    steps.map((step, i) => html("option", {}, `${i + 1} of ${steps.length}: ${step.Rule}`)));
  function show(i) {
    if (!steps[i]) return;
    menu.selectedIndex = i;
    lines.replaceChildren(...steps[i].Diff.map(line => html("div", {class: marks[line[0]] ?? ""}, line)));
  }
  show(0);
  const order = (label, o) => html("p", {class: "wrapped"}, html("b", {}, `${label}, at a cost of ${exact(o.Cost)}: `), o.Order);
  return section("Optimizer", "What each rule changed in the logical plan." + (omitted ? ` ${omitted} more steps are not shown.` : ""),
    html("div", {class: "card"},
      steps.length && [html("p", {class: "stepper"},
        html("button", {click: () => show(menu.selectedIndex - 1)}, "Previous"),
        html("button", {id: "next", click: () => show(menu.selectedIndex + 1)}, "Next"), menu), lines],
      orders.map(o => html("div", {class: "revision"}, order("Join order chosen", o.Chosen), order("As written", o.Written)))));
}

make(document.body, {}, [
  header(), operators.length && plan(), stages.length && timeline(),
  page.Shuffles && section("Shuffles", "The number of partitions, and the size of each.",
    html("div", {class: "shuffles"}, page.Shuffles.toSorted((a, b) => sum(b.Written) - sum(a.Written)).map(shuffle))),
  (page.Rewrites.Steps || page.Rewrites.JoinOrders) && rewrites(page.Rewrites),
  page.Revisions && section("Adaptive decisions", "", html("div", {class: "card"}, page.Revisions.map(revision))),
]);
