// The course of one sample through a network. It comes as numbers, as markup would be far longer.
// Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// With more lanes of one kind than this, they are thin and have no names.
const MOST_NAMED = { signal: 24, input: 40, hidden: 16, output: Infinity };
const PLURALS = { signal: "channels", input: "inputs", hidden: "hidden neurons" };
// The axis of time is repeated after so many pixels, which a printed page can hold.
const TALLEST_BLOCK = 760;

// In a lane, x runs from 0 to 100. A curve is a byte for each point in time: 1 to 255 from low to
// high, and 0 for none.
function lanesOf(sample, neurons) {
  const [start, end] = sample.ends_ms;
  const toX = (time) => ((100 * (time - start)) / (end - start)).toFixed(2);
  const path = (kind, d, style = "") => svg("path", { class: kind, d, style });
  const points = ({ levels, step_ms }) => [...atob(levels)]
    .map((byte, place) => [toX(place * step_ms), -byte.charCodeAt(0)]).filter(([, level]) => level);
  const line = (curve) => `M${points(curve).join("L")}`;

  const lanes = sample.signal.map((curve) => (
    { kind: "signal", name: curve.name, height: sample.signal.length > 6 ? 18 : 46, paths: [path("curve", line(curve))] }));
  neurons.forEach((neuron, place) => {
    const [curve, gaps] = [sample.potentials[place], sample.spikes[place]];
    if (!gaps) return;
    // Many bars of full height would hide the potential.
    const bar = curve && gaps.length > 1 ? 55 : 290;
    let step = 0;
    const paths = [path("spikes", gaps.map((gap) => `M${toX((step += gap) * sample.dt_ms)} -290v${bar}`).join(""))];
    if (curve?.levels) {
      paths.unshift(path("area", `${line(curve)}V${points(curve)[0][1]}z`), path("curve potential", line(curve)));
      if ("threshold" in sample) paths.unshift(path("level", `M0 ${-sample.threshold}H100`));
    }
    lanes.push({ kind: neuron.classList[1], name: neuron.title, height: curve ? 42 : 16, paths });
  });
  for (const [kind, most] of Object.entries(MOST_NAMED)) {
    const own = lanes.filter((lane) => lane.kind === kind);
    if (own.length <= most) continue;
    own.forEach((lane, place) => Object.assign(lane, {
      thin: true, height: Math.max(2, Math.min(7, Math.floor(240 / own.length))),
      label: place === own.length >> 1 ? `${own.length} ${PLURALS[kind]}` : "",
    }));
  }
  if (sample.evidence.length) {
    const levels = sample.evidence_ticks.map(([at, text]) => [-1 - 2.54 * at, text]);
    lanes.push({
      kind: "evidence", name: "evidence", height: 170,
      paths: [path("grid", levels.map(([y]) => `M0 ${y}H100`).join("")),
        ...sample.evidence.map((curve) => path("curve own", line(curve), `--own:${curve.colour}`)).reverse()],
      notes: levels.map(([y, text]) => html("span", { style: `top:${(y + 295) / 3.2}%` }, text)),
    });
  }
  return lanes;
}

function drawActivity(sample, neurons) {
  const uprights = (marks, kind) =>
    svg("path", { class: kind, d: marks.map(([at]) => `M${at} -295v320`).join("") });
  const words = (marks, name = "") => html("div", { class: "lane axis" }, html("span", {}, name),
    html("div", {}, marks.map(([at, text]) => html("span", { style: `left:${at}%` }, text))));
  const [blocks, every] = [[[]], lanesOf(sample, neurons)];
  const letters = Math.max(...every.map(({ name, label = name }) => label.length));
  let room = TALLEST_BLOCK;
  for (const { kind, name, label = name, height, thin, paths, notes = [] } of every) {
    if (room < height) {
      blocks.push([]);
      room = TALLEST_BLOCK;
    }
    room -= height;
    blocks.at(-1).push(html("div",
      { class: `lane ${kind}${thin ? " thin" : ""}`, style: `--height:${height}px`, title: name },
      html("span", {}, label),
      html("div", {}, svg("svg", { viewBox: "0 -295 100 320", preserveAspectRatio: "none" },
        uprights(sample.ticks, "grid"), uprights(sample.targets, "level"), paths), notes)));
  }
  const legend = sample.evidence.filter(({ name }) => name).map(({ name, colour }) =>
    html("span", {}, html("i", { class: "own", style: `--own:${colour}` }), " ", name));
  return html("div", { class: "sample", style: `--letters:${letters}` }, blocks.map((lanes, place) => html("div", { class: "whole" },
    place ? [] : html("p", { class: "verdict" }, sample.verdict),
    sample.targets.length ? words(sample.targets, "targets") : [], lanes, words(sample.ticks, "time (ms)"),
    place < blocks.length - 1 ? [] : [html("p", { class: "legend" }, legend), html("p", { class: "muted" }, sample.key)])));
}
