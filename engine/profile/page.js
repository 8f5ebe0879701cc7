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
    page.FailedAt && html("p", {class: "hot"}, `It failed in ${page.FailedAt}.`),
    (page.Warnings ?? []).map(warning => html("p", {class: "hot"}, "Warning: " + warning)),
    html("dl", {class: "totals"}, terms(totals).map(pair => html("div", {}, pair))),
    html("pre", {id: "query", class: "card wrapped"}, page.Title));
}

// The plan.

const box = {width: 220, height: 56, column: 236, row: 74, margin: 40};
const timeOf = operator => operator.Figures?.Time ?? 0;
const totalTime = Math.max(sum(operators.map(timeOf)) + page.Unattributed, 1);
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
    class: !f ? "operator idle" : share > 0.02 ? "operator warm" : "operator", transform: `translate(${operator.x} ${operator.y})`, tabindex: 0, role: "button",
    click: () => choose(operator), keydown: onKey,
  },
    tip(operator.Name + " " + operator.Detail),
    operators.some(other => other.Plan && other !== operator) && operator.Plan && svg("text", {class: "faint", y: -6}, cut(operator.Plan, 32)),
    svg("rect", {class: "box", ...size}), svg("rect", {class: "heat", opacity: 0.4 * share ** 0.7, ...size}),
    svg("text", {class: "name", x: 8, y: 16}, cut(operator.Name, f?.SpilledBytes ? 20 : 28)),
    f?.SpilledBytes && svg("text", {class: "small name", x: box.width - 8, y: 16, "text-anchor": "end"}, "▼ spilled"),
    svg("text", {class: "small faint", x: 8, y: 32}, cut([f?.Stage && "stage " + f.Stage, operator.Subject].filter(Boolean).join(", "), 32)),
    svg("text", {class: "small", x: 8, y: 48}, f ? brief(f.Rows) + (f.Rows === 1 ? " row " : " rows ") : "did not run",
      f && svg("tspan", {class: isSurprise(f) ? "hot" : "faint"}, `est. ${brief(f.Estimated)}`)),
    f && svg("text", {class: "small name", x: box.width - 8, y: 48, "text-anchor": "end"}, time(f.Time)));
}

const details = html("div", {id: "details"});
let chosen;

function choose(operator) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  operator.element.classList.add("chosen");
  chosen = operator;
  const f = operator.Figures;
  details.replaceChildren(html("div", {},
    html("h3", {}, operator.Name, f?.Stage && " · stage " + f.Stage),
    f && html("dl", {}, terms([
      ["Time", `${time(f.Time)}, ${percent(f.Time / totalTime)} of the work`], ["Rows", exact(f.Rows)], ["Estimated", exact(f.Estimated)],
      f.PeakBytes && ["Peak memory", bytes(f.PeakBytes)], f.SpilledBytes && ["Spilled", bytes(f.SpilledBytes)],
    ])),
    (f?.Expressions ?? []).map(e => html("p", {class: "wrapped"}, html("b", {}, time(e.Time)), " in " + e.Text)),
    operator.Name === "Result" && html("p", {}, "Passing rows on, and waiting for their reader."),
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
  function view(newScale) {
    scale = Math.min(Math.max(newScale, 0.02), 2);
    make(drawing, {width: width * scale, height: height * scale}, []);
    graph.scrollTo((chosen.x + box.width / 2) * scale - graph.clientWidth / 2, (chosen.y + box.height / 2) * scale - graph.clientHeight / 2);
  }
  function reveal(operator) {
    choose(operator);
    view(Math.max(scale, 1));
  }
  const fitting = () => Math.min(graph.clientWidth / width, (Math.min(0.78 * innerHeight, 900) - 20) / height, 1), fit = () => view(fitting());
  const slowest = operators.toSorted((a, b) => timeOf(b) - timeOf(a)).slice(0, 6);
  queueMicrotask(() => {
    reveal(slowest[0]);
    if (fitting() >= 0.75) fit();
  });
  return section("Plan", "Rows flow upwards. An operator's time is its own, summed over its tasks; the redder, the longer.",
    html("div", {class: "plan"},
      html("div", {class: "card side"}, html("h3", {}, "Slowest operators"),
        slowest.map(operator => html("button", {class: "slow", click: () => reveal(operator)},
          html("span", {}, operator.Name + " ", html("span", {class: "faint"}, operator.Subject)),
          html("b", {}, percent(timeOf(operator) / totalTime)))),
        page.Unattributed >= 0.005 * totalTime && html("p", {class: "faint"},
          `${percent(page.Unattributed / totalTime)} was outside these operators: starting tasks on executors, tasks that did not finish there, and stages that are no longer in the plan.`),
        details),
      html("div", {class: "card frame"}, html("div", {class: "zoom"},
        html("button", {click: () => view(scale / 1.4), "aria-label": "Zoom out"}, "−"),
        html("button", {click: () => view(scale * 1.4), "aria-label": "Zoom in"}, "+"), html("button", {id: "fit", click: fit}, "Fit")), graph)));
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
    task.Attempt && "attempt " + (task.Attempt + 1), task.Executor ? "executor " + task.Executor : "driver", task.Locality,
    task.Stopped && "stopped", task.Failure].filter(Boolean).join("\n");
}

const shades = [...new Set(stages.map(stage => stage.Name))], shade = stage => "shade" + shades.indexOf(stage.Name) % 6;

// timelineRows returns the rows, each with a label and its bars. A bar is a span with a class, a text and maybe a name.
function timelineRows() {
  const rowsOf = (label, bars) => lanes(bars).map((bars, i) => ({label: label(i), bars}));
  const stageBar = stage => {
    const End = stage.End || page.Took;
    return {Begin: stage.Begin, End, name: stage.Name, class: "stage " + shade(stage),
      text: `${stage.Name}\n${stage.Done} of ${stage.Partitions} partitions\n${time(End - stage.Begin)}`};
  };
  const buildBar = build => ({...build, class: "task build", text: `building a join's table\n${time(build.Work)} of work`});
  const taskBar = task => ({...task, text: taskText(task),
    class: "task " + (task.Failure ? "failed" : task.Stopped ? "stopped" : shade(stages[task.Stage - 1]))});
  return [
    ...rowsOf(i => i ? "" : "Stages", stages.map(stageBar)),
    ...rowsOf(i => i ? "" : "Driver, join builds", (page.Builds ?? []).map(buildBar)),
    ...[...new Set(tasks.map(task => task.Executor))].sort().flatMap(executor => rowsOf(
      i => `${executor ? "Executor " + cut(executor, 6) : "Driver"}, core ${i + 1}`, tasks.filter(task => task.Executor === executor).map(taskBar))),
  ];
}

// drawTimeline draws at the width that it is shown at, so that its text keeps its size.
function drawTimeline(rows, width) {
  const left = 150, step = 22, height = step * (rows.length + 1), x = ns => left + (width - left - 10) * ns / Math.max(page.Took, 1);
  function drawBar(bar, y) {
    const length = x(bar.End) - x(bar.Begin), least = bar.Failure ? 4 : 0.6;
    bar.element = svg("rect", {class: bar.class + (length < 3 ? " thin" : ""), x: x(bar.Begin), y, width: Math.max(length, least), height: step - 4},
      tip(bar.text));
    return [bar.element, bar.name && length > 7 * bar.name.length + 6 && svg("text", {x: x(bar.Begin) + 4, y: y + 13}, bar.name)];
  }
  const mostTicks = Math.max(Math.min((width - left) / 70, 8), 1), unit = 10 ** Math.floor(Math.log10(Math.max(page.Took, 1) / mostTicks));
  const tick = [1, 2, 5, 10].map(n => n * unit).find(n => page.Took / n <= mostTicks);
  const ticks = Array.from({length: Math.floor(0.92 * page.Took / tick) + 1}, (_, i) => [
    svg("line", {class: "grid", x1: x(i * tick), x2: x(i * tick), y1: 0, y2: height}),
    svg("text", {class: "faint", x: x(i * tick) + 3, y: 12}, i ? time(i * tick) : "0")]);
  return svg("svg", {width, height}, ticks, rows.map((row, i) => [
    svg("text", {class: "faint", y: step * (i + 1) + 13}, row.label), row.bars.map(bar => drawBar(bar, step * (i + 1)))]));
}

function timeline() {
  const rows = timelineRows(), readout = html("p", {id: "readout", "aria-live": "polite"});
  let row = 0, column = 0, width = 0;
  function move(down, right) {
    rows[row].bars[column].element.classList.remove("current");
    row = Math.min(Math.max(row + down, 0), rows.length - 1);
    column = Math.min(Math.max(column + right, 0), rows[row].bars.length - 1);
    const bar = rows[row].bars[column];
    bar.element.classList.add("current");
    readout.textContent = bar.text.replaceAll("\n", " · ");
    return bar;
  }
  function onKey(event) {
    const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (!step) return;
    event.preventDefault();
    move(...step).element.scrollIntoView({block: "nearest"});
  }
  const card = html("div", {
    id: "timeline", class: "card", tabindex: 0, role: "group", "aria-label": "Timeline", keydown: onKey, focus: () => move(0, 0),
  });
  function redraw() {
    const available = Math.max(card.clientWidth - 24, 300);
    if (available === width) return;
    width = available;
    card.replaceChildren(drawTimeline(rows, width));
  }
  queueMicrotask(redraw);
  addEventListener("resize", redraw);
  const partial = tasks.length < page.TaskCount ? ` Only ${exact(tasks.length)} tasks are drawn.` : "";
  return section("Stages and tasks",
    "Point at a bar for its figures, or use the arrow keys. A gap is planning, or waiting for the result to be read." + partial, card, readout);
}

// The shuffles.

function sizes(label, values, top, hotFrom) {
  const sorted = values.toSorted((a, b) => a - b), median = sorted[(sorted.length - 1) >> 1], each = Math.ceil(values.length / 256);
  const bars = Array.from({length: Math.ceil(values.length / each)}, (_, i) => largest(values.slice(i * each, (i + 1) * each)));
  return [
    html("p", {}, html("b", {}, label), `: ${exact(values.length)}, median ${bytes(median)}, largest ${bytes(sorted.at(-1))}`),
    svg("svg", {class: "bars", viewBox: `0 0 ${Math.max(bars.length, 8)} 1`, preserveAspectRatio: "none"}, bars.map((size, i) =>
      svg("rect", {class: size >= hotFrom ? "hot" : "", x: i, width: 0.85, y: 1 - size / top, height: size / top},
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
    sizes("Written", s.Written, top, s.HotFrom), s.Read && sizes("Read", s.Read, top, Infinity),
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
