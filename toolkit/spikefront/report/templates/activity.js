// The spikes and potentials of one sample. They come as numbers, as markup would be far longer.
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

// With more inputs than this, their lanes are thin and have no names.
const MOST_NAMED_INPUTS = 40;
// The axis of time is repeated after so many pixels, which a printed page can hold.
const TALLEST_BLOCK = 760;

// In a lane, x runs from 0 to 100. A potential is a byte for each point in time: 1 to 255 from low
// to high, and 0 for none.
function potentialPaths(encoded, toX, { step_ms, threshold }) {
  const points = [...atob(encoded)].map((byte, place) => [toX(place * step_ms), -byte.charCodeAt(0)])
    .filter(([, level]) => level);
  if (!points.length) return [];
  return [
    svg("path", { class: "area", d: `M${points.join("L")}V${points[0][1]}z` }),
    svg("path", { class: "potential", d: `M${points.join("L")}` }),
    threshold === null ? "" : svg("path", { class: "level", d: `M0 ${-threshold}H100` })];
}

function drawActivity(sample, neurons) {
  const [start, end] = sample.ends_ms;
  const toX = (time) => ((100 * (time - start)) / (end - start)).toFixed(2);
  const uprights = (marks, kind) =>
    svg("path", { class: kind, d: marks.map(([at]) => `M${at} -295v320`).join("") });
  const words = (marks, name = "") => html("div", { class: "lane axis" }, html("span", {}, name),
    html("div", {}, marks.map(([at, text]) => html("span", { style: `left:${at}%` }, text))));
  const nInputs = neurons.filter((neuron) => neuron.matches(".input")).length;
  const blocks = [[]];
  let room = TALLEST_BLOCK;
  neurons.forEach((neuron, place) => {
    const [potential, spikes] = [sample.potentials[place], sample.spikes[place]];
    const thin = nInputs > MOST_NAMED_INPUTS && place < nInputs;
    const height = potential ? 42 : thin ? Math.max(2, 240 / nInputs) : 16;
    // Many bars of full height would hide the potential.
    const bar = potential && spikes.length > 1 ? 55 : 290;
    const name = !thin ? neuron.title : place === nInputs >> 1 ? `${nInputs} inputs` : "";
    if (room < height) {
      blocks.push([]);
      room = TALLEST_BLOCK;
    }
    room -= height;
    blocks.at(-1).push(html("div",
      { class: `lane ${neuron.classList[1]}${thin ? " thin" : ""}`, style: `--height:${height}px`, title: neuron.title },
      html("span", {}, name),
      html("div", {}, svg("svg", { viewBox: "0 -295 100 320", preserveAspectRatio: "none" },
        uprights(sample.ticks, "grid"), uprights(sample.targets, "level"),
        potential ? potentialPaths(potential, toX, sample) : [],
        svg("path", { class: "spikes", d: spikes.map((time) => `M${toX(time)} -290v${bar}`).join("") })))));
  });
  return html("div", { class: "sample" },
    blocks.map((lanes, place) => html("div", { class: "whole" },
      place ? "" : html("p", { class: "verdict" }, sample.verdict),
      sample.targets.length ? words(sample.targets, "targets") : "", lanes, words(sample.ticks, "time (ms)"))),
    html("p", { class: "muted" }, sample.key));
}
