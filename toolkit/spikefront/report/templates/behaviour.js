// What one network does: its confusion matrices, and its spikes and potentials for one row.

const MOST_MATRIX_CLASSES = 30;

function confusionTable({ rows, columns, cells }, classes) {
  const [truths, answers] = [[...classes, ...rows], [...classes, ...columns]];
  const isRight = (row, column) => row === column && row < classes.length;
  if (classes.length > MOST_MATRIX_CLASSES) {
    const mistakes = cells.filter(([row, column]) => !isRight(row, column)).sort((a, b) => b[2] - a[2]);
    return table(["true class", "taken for", "rows (commonest mistakes)"],
      mistakes.slice(0, 20).map(([row, column, n]) => [truths[row], answers[column], count(n)]));
  }
  const counts = truths.map(() => answers.map(() => 0));
  for (const [row, column, n] of cells) counts[row][column] = n;
  const name = (text) => html("span", { title: text }, short(text, 16));
  return table(["", ...answers.map(name)], counts.map((own, row) => {
    const total = own.reduce((a, b) => a + b);
    return [name(truths[row]), ...own.map((n, column) => {
      if (!n) return html("td", { class: "quiet" }, "·");
      const cell = html("td", { class: isRight(row, column) ? "right" : "wrong" }, count(n));
      cell.style.setProperty("--share", `${12 + (38 * n) / total}%`);
      return cell;
    })];
  }), { class: classes.length < 5 ? "matrix few" : "matrix" });
}

function drawConfusion(matrices, classes) {
  byId("confusion").replaceChildren(...matrices.map((matrix) =>
    html("div", {}, html("h3", {}, matrix.title),
      html("div", { class: "scroll", tabindex: 0 }, confusionTable(matrix, classes)))));
}

// A potential is a byte for each point in time: 1 to 255 from `low` to `high`, and 0 for none.
function potentialPoints(encoded, toX, toY) {
  return [...atob(encoded)]
    .map((byte, place) => [place, byte.charCodeAt(0)])
    .filter(([, level]) => level)
    .map(([place, level]) => [toX(place), toY((level - 1) / 254)]);
}

function drawActivity(sample, { neurons }, targets) {
  const parent = byId("activity");
  const nInputs = neurons.filter((neuron) => neuron.role === "input").length;
  const inputLane = nInputs > 40 ? Math.max(2, 240 / nInputs) : 16;
  const lanes = sample.potentials.map((potential, place) =>
    (potential ? 46 : place < nInputs ? inputLane : 16));
  const letters = parent.clientWidth < 560 ? 13 : 28;
  const named = neurons.filter((_, place) => lanes[place] >= 16);
  const { root, toX, top, bottom, left, right } = chart(parent, {
    x: { low: 0, high: sample.end_ms, title: "time (ms)" },
    height: lanes.reduce((a, b) => a + b) + 62,
    left: 14 + 7 * Math.max(6, Math.min(letters, greatest(named.map(({ name }) => name.length)))),
    label: "Spikes of all neurons, and potentials of hidden and output neurons",
  });
  const laneName = (words, y, kind) =>
    svg("text", { class: kind, x: left - 8, y: y + 4, "text-anchor": "end" }, short(words, letters));
  if (inputLane < 16) root.append(laneName("inputs", top + (nInputs * inputLane) / 2, ""));
  let y = top;
  neurons.forEach((neuron, place) => {
    const [height, potential] = [lanes[place], sample.potentials[place]];
    if (place === nInputs) y += 8;
    const colour = { input: "quiet", hidden: "training", output: "test" }[neuron.role];
    const lane = svg("g", { class: `lane ${colour}` }, svg("title", {}, neuron.name));
    if (height >= 16) lane.append(laneName(neuron.name, y + height / 2, place < nInputs ? "" : "name"));
    if (potential) {
      const toY = scale({ low: 0, high: 1 }, y + height - 4, y + 6);
      const points = potentialPoints(potential, (i) => toX(i * sample.step_ms), toY);
      if (points.length) {
        lane.append(
          svg("path", { class: "area", d: `${line(points)}V${points[0][1]}z` }),
          svg("path", { class: "series", d: line(points) }));
      }
      if (sample.threshold !== null) {
        lane.append(svg("path", { class: "level", d: `M${left} ${toY(sample.threshold)}H${right}` }));
      }
    }
    const [from, length] = potential ? [y, sample.once ? height - 4 : 8] : [y + height / 8, 0.75 * height];
    const marks = sample.spikes[place].map((time) => `M${toX(time)} ${from}v${Math.max(length, 3)}`);
    lane.append(svg("path", { class: "spikes", d: marks.join("") }));
    root.append(lane);
    y += height;
  });
  for (const [name, time] of targets) {
    root.append(svg("path", { class: "level", d: `M${toX(time)} ${top}V${bottom}` }),
      svg("text", { class: "name", x: toX(time), y: top - 2, "text-anchor": "middle" }, short(name, Math.ceil(letters / 2))));
  }
}
