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

// A potential is a byte for each point in time: 1 to 255 from low to high, and 0 for none.
function potentialPaths(encoded, { ends_ms, step_ms, threshold }) {
  const points = [...atob(encoded)].map((byte, place) => [place * step_ms, -byte.charCodeAt(0)])
    .filter(([, level]) => level);
  if (!points.length) return [];
  return [
    svg("path", { class: "area", d: `M${points.join("L")}V${points[0][1]}z` }),
    svg("path", { class: "potential", d: `M${points.join("L")}` }),
    svg("path", { class: "level", d: threshold === null ? "" : `M0 ${-threshold}H${ends_ms[1]}` })];
}

function drawActivity(sample, neurons) {
  const [start, end] = sample.ends_ms;
  const nInputs = neurons.filter((neuron) => neuron.matches(".input")).length;
  const lanes = neurons.map((neuron, place) => {
    const [potential, spikes] = [sample.potentials[place], sample.spikes[place]];
    const thin = nInputs > 40 && place < nInputs;
    const height = potential ? 46 : thin ? Math.max(2, 240 / nInputs) : 16;
    const bar = potential && spikes.length > 1 ? 55 : 290;
    return html("div", { class: `lane ${neuron.classList[1]}`, style: `height:${height}px`, title: neuron.firstChild.textContent },
      html("span", {}, !thin ? neuron.dataset.short : place === nInputs >> 1 ? "inputs" : ""),
      svg("svg", { viewBox: `${start} -295 ${end - start} 320`, preserveAspectRatio: "none" },
        potential ? potentialPaths(potential, sample) : [],
        svg("path", { class: "spikes", d: spikes.map((time) => `M${time} -290v${bar}`).join("") })));
  });
  const rules = (marks, kind, y) => marks.map(([at, text]) => svg("svg", { x: `${at}%` },
    svg("line", { class: kind, y2: "100%" }), svg("text", { y, dy: kind ? -4 : 16 }, text)));
  byId("activity").replaceChildren(
    svg("svg", {}, rules(sample.ticks, "", "100%"), rules(sample.targets, "level", 0)), ...lanes);
}
