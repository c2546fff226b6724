// Picking out a neuron or a rule with the pointer or the keys, and sorting the connections.

const KEY_STEPS = {
  ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity,
};
function onArrows(element, move, wanted = () => true) {
  element.addEventListener("keydown", (event) => {
    const taken = event.defaultPrevented || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
    if (taken || !(event.key in KEY_STEPS) || !wanted(event)) return;
    event.preventDefault();
    move(KEY_STEPS[event.key]);
  });
}
const within = (place, length) => Math.max(0, Math.min(length - 1, place));

// Call `pickOut` with the place of the item that is pointed at, or with -1. A click or the arrow
// keys hold an item, wherever the pointer then goes, until Escape or a click on it or beside it.
function pickable(parent, items, placeOf, pickOut) {
  let held = -1;
  function hold(place) {
    pickOut((held = place));
    items.forEach((item, i) => {
      item.classList.toggle("held", i === held);
      item.tabIndex = i === Math.max(held, 0) ? 0 : -1;
    });
    items[held]?.focus({ preventScroll: true });
  }
  parent.addEventListener("pointerover", ({ target }) => held < 0 && pickOut(placeOf(target)));
  parent.addEventListener("pointerleave", () => pickOut(held));
  parent.addEventListener("click", ({ target }) => hold(placeOf(target) === held ? -1 : placeOf(target)));
  parent.addEventListener("focusin", ({ target }) => held < 0 && pickOut(placeOf(target)));
  parent.addEventListener("focusout", () => pickOut(held));
  parent.addEventListener("keydown", ({ key }) => key === "Escape" && hold(-1));
  onArrows(parent, (step) => {
    hold(within(placeOf(document.activeElement) + step, items.length));
    items[held].scrollIntoView({ block: "nearest" });
  });
  hold(-1);
}

// Where labels have no room on the connections, those of one neuron stand at their far ends.
function watchDiagram() {
  const [root, neurons, edges] = [byId("diagram").firstElementChild, all(".neuron"), all(".edge")];
  const [labels, names] = [all(".label"), all("#diagram [data-neuron]")];
  const numbers = neurons.map((neuron) => neuron.dataset.neuron);
  const placeOf = (target) => numbers.indexOf(target.dataset.neuron);
  pickable(root, neurons, placeOf, (place) => {
    const lit = new Set([numbers[place]]);
    root.classList.toggle("tracing", place >= 0);
    for (const old of all(".label.far")) old.remove();
    edges.forEach((edge, i) => {
      const ends = edge.dataset.ends.split(" ");
      const end = ends.indexOf(numbers[place]);
      for (const part of [edge, labels[i]]) part?.classList.toggle("lit", end >= 0);
      if (end < 0) return;
      const far = neurons[numbers.indexOf(ends[1 - end])];
      lit.add(far.dataset.neuron);
      far.after(html("span", {
        class: `label far lit ${edge.classList[1]} ${end ? "source" : "target"}`, style: far.getAttribute("style"),
      }, edge.dataset.label));
    });
    for (const part of names) part.classList.toggle("lit", lit.has(part.dataset.neuron));
  });
}

function watchRules() {
  const [rules, bells] = [all("#rules li"), all("[data-rule]")];
  pickable(byId("rules"), rules, (target) => rules.indexOf(target.closest("li")), (place) => {
    for (const bell of bells) bell.classList.toggle("dim", place >= 0 && Number(bell.dataset.rule) !== place);
  });
}

function sortConnections(column, sign) {
  const key = (line) => line.dataset.order.split(" ").map(Number);
  const lines = all("#connections tbody tr").map((line) => [key(line), line]);
  lines.sort(([a], [b]) => sign * (a[column] - b[column]) || a[0] - b[0] || a[1] - b[1]);
  lines[0]?.[1].parentNode.append(...lines.map(([, line]) => line));
  all("#connections thead th").forEach((head, i) => {
    head.setAttribute("aria-sort", i !== column ? "none" : sign > 0 ? "ascending" : "descending");
  });
}
