// The front and the progress of the search.

function drawFront(data, selected, select) {
  const { size, train, test, title, log, whole } = data.front;
  const [least, most] = [Math.min(...size), Math.max(...size)];
  const pad = log ? (most / least) ** 0.05 : 0.05 * (most - least) || 1;
  const [low, high] = log ? [least / pad, most * pad] : [least - pad, most + pad];
  const highest = Math.max(0.01, ...train, ...(test ?? []));
  const { root, toX, toY, top, bottom, left, right } = chart(byId("front"), {
    x: { low, high, log, whole, title },
    y: { low: 0, high: 1.08 * highest, title: "error", format: percent },
    height: 340,
    label: `Error against ${title}; the table beside it has the numbers`,
  });
  const order = size.map((_, row) => row).sort((a, b) => size[a] - size[b]);
  const joined = new Set(size).size === size.length;
  root.append(svg("path", { class: "cursor", d: `M${toX(size[selected])} ${top}V${bottom}` }));
  for (const [name, errors] of [["test", test], ["training", train]]) {
    if (!errors) continue;
    const points = order.map((row) => [toX(size[row]), toY(errors[row])]);
    if (joined) root.append(svg("path", { class: `series ${name}`, d: line(points) }));
    points.forEach(([x, y], place) => {
      const [row, dot] = [order[place], { class: `dot ${name}`, "data-row": order[place] }];
      const r = row === selected ? 5.5 : 3.5;
      root.append(name === "test"
        ? svg("rect", { ...dot, x: x - r + 0.5, y: y - r + 0.5, width: 2 * r - 1, height: 2 * r - 1 })
        : svg("circle", { ...dot, cx: x, cy: y, r }));
    });
  }
  const at = (row, errors = train) => [toX(size[row]), toY(errors[row])];
  const [cx, cy] = at(data.chosen);
  const pick = svg("rect", { class: "pick", x: left, y: 0, width: right - left, height: bottom + 10 });
  root.append(
    svg("path", { class: "ring knee", d: `M${at(data.knee)}m0 -9l9 9l-9 9l-9 -9z` }),
    svg("circle", { class: "ring", cx, cy, r: 12 }), pick);
  // The nearest point takes a click, so that crowded points need no steady hand.
  pick.addEventListener("click", (event) => {
    const box = root.getBoundingClientRect();
    const away = ([x, y]) => Math.hypot(x - event.clientX + box.left, (y - event.clientY + box.top) / 4);
    const distances = size.map((_, row) => Math.min(away(at(row)), away(at(row, test ?? train))));
    select(distances.indexOf(Math.min(...distances)));
  });
}

function drawProgress(panels) {
  const cells = panels.map(() => html("div", {}));
  byId("progress").replaceChildren(...cells);
  panels.forEach(({ title, share, whole, last, runs }, place) => {
    const values = runs.flatMap((run) => run.map(([, value]) => value));
    const { root, toX, toY } = chart(cells[place], {
      x: { low: 0, high: last, whole: true, title: "generation" },
      y: { low: 0, high: 1.05 * greatest(values), title, whole, format: share ? percent : null },
      height: 240,
      label: `The ${title} in each generation`,
    });
    for (const run of runs) {
      const steps = run.map(([x, y], i) => (i ? `H${toX(x)}V${toY(y)}` : `M${toX(x)} ${toY(y)}h1`));
      root.append(svg("path", {
        class: "series training", d: steps.join(""), opacity: runs.length > 1 ? 0.55 : 1,
      }));
    }
  });
}
