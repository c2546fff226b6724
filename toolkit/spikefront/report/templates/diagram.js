// One network, at the places that spikefront.plots.layout has computed.

const signClass = (edge) => (edge.negative ? "test" : "training");

// `side` is 0 for a label centred on the point, and 1 or -1 for one to its right or left.
function edgeLabel(edge, [x, y], side = 0) {
  const lines = edge.label.split("\n");
  const [width, height] = [4.3 * greatest(lines.map((words) => words.length)) + 4, 10 * lines.length];
  const centre = [x + side * (12 + width / 2), y - height / 2];
  return svg("g", { class: `label ${signClass(edge)}`, transform: `translate(${centre})` },
    svg("rect", { x: -width / 2, width, height, rx: 3 }),
    lines.map((words, i) => svg("text", { y: 8 + 10 * i, "text-anchor": "middle" }, words)));
}

function neuronMark(neuron, radius) {
  const side = { input: -1, hidden: 0, output: 1 }[neuron.role];
  const shape = side < 0
    ? svg("rect", { x: -5, y: -5, width: 10, height: 10, rx: 2 })
    : svg("circle", { r: radius });
  const x = 1.5 * radius * side;
  const name = svg("text", { class: "name", x, y: 3, "text-anchor": ["end", "middle", "start"][side + 1] },
    short(neuron.name, 34));
  const notes = (neuron.notes ?? []).map((note, i) => svg("text", { x, y: 15 + 12 * i }, short(note, 34)));
  return svg("g", {
    class: `neuron ${neuron.role}`, transform: `translate(${neuron.at})`,
    tabindex: -1, role: "img", "aria-label": `${neuron.role} ${neuron.name}`,
  }, svg("title", {}, neuron.name), shape, name, notes);
}

function drawDiagram({ neurons, edges, height }, radius) {
  const paths = edges.map((edge) => svg("g", { class: `edge ${signClass(edge)}` },
    svg("title", {}, `${neurons[edge.source].name} → ${neurons[edge.target].name}\n${edge.label}`),
    svg("path", { d: edge.path, "stroke-width": edge.stroke })));
  const labels = edges.map((edge) => (edge.at ? edgeLabel(edge, edge.at) : null));
  const marks = neurons.map((neuron) => neuronMark(neuron, radius));
  const traced = svg("g", {});
  const root = svg("svg", { role: "group", "aria-label": "Diagram of the network" },
    paths, labels, marks, traced);
  byId("diagram").replaceChildren(root);
  const box = root.getBBox();
  const width = box.width + 16;
  root.setAttribute("viewBox", `${box.x - 8} 0 ${width} ${height}`);
  // It shrinks to fit only as far as its text stays legible, and scrolls from there.
  Object.assign(root.style, { width: "100%", minWidth: `${0.95 * width}px`, maxWidth: `${1.45 * width}px` });

  // A diagram too dense for labels shows those of one neuron, each at its connection's far end.
  function trace(place) {
    root.classList.toggle("tracing", place !== null);
    const lit = new Set([place]);
    traced.replaceChildren();
    edges.forEach((edge, i) => {
      const own = edge.source === place || edge.target === place;
      for (const element of [paths[i], labels[i]]) element?.classList.toggle("lit", own);
      if (!own) return;
      const incoming = edge.target === place;
      const other = incoming ? edge.source : edge.target;
      lit.add(other);
      if (edge.at) return;
      const label = edgeLabel(edge, neurons[other].at, incoming ? 1 : -1);
      label.classList.add("lit");
      traced.append(label);
    });
    marks.forEach((mark, i) => mark.classList.toggle("lit", lit.has(i)));
  }
  let current = 0;
  marks[current].setAttribute("tabindex", 0);
  marks.forEach((mark, place) => {
    mark.addEventListener("pointerenter", () => trace(place));
    mark.addEventListener("focus", () => {
      marks[current].setAttribute("tabindex", -1);
      marks[(current = place)].setAttribute("tabindex", 0);
      trace(place);
    });
    mark.addEventListener("blur", () => trace(null));
    mark.addEventListener("pointerleave", () => trace(mark === document.activeElement ? place : null));
  });
  onArrows(root, (step) => marks[within(current + step, marks.length)].focus());
}

function drawConnections({ neurons, edges }, weightTitle) {
  const rows = edges.map(({ source, target, weights, delays }) =>
    [neurons[source].name, neurons[target].name, weights.join("\n"), delays.join("\n")]);
  byId("connections").replaceChildren(table(["from", "to", weightTitle, "delay (ms)"], rows));
}
