// The selection of a network, a sample, a neuron and a rule.

const networks = all("template.network");
const frontRows = all("#front-rows tbody tr");
const classButtons = all("#classes button");
let [selected, sampled] = [byId("network").selectedIndex, 0];

const KEY_STEPS = {
  ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity,
};
function onArrows(element, move) {
  element.addEventListener("keydown", (event) => {
    if (!(event.key in KEY_STEPS) || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    move(KEY_STEPS[event.key]);
  });
}
const within = (place, length) => Math.max(0, Math.min(length - 1, place));

// Call `pickOut` with the place of the item that is pointed at or has the focus, or with -1.
function followPointer(items, pickOut) {
  items.forEach((item, place) => {
    item.addEventListener("pointerenter", () => pickOut(place));
    item.addEventListener("pointerleave", () => pickOut(items.indexOf(document.activeElement)));
    item.addEventListener("blur", () => pickOut(-1));
    item.addEventListener("focus", () => {
      for (const other of items) other.setAttribute("tabindex", other === item ? 0 : -1);
      pickOut(place);
    });
    onArrows(item, (step) => items[within(place + step, items.length)].focus());
  });
}

function label(edge, attributes) {
  const lines = edge.firstChild.textContent.split("\n").slice(1);
  return svg("g", { class: "label own", style: edge.getAttribute("style"), ...attributes },
    lines.map((line, i) => svg("text", { y: 8 + 10 * i - 5 * lines.length }, line)));
}

// A diagram too dense for labels shows those of one neuron, each at its connection's far end.
function trace(neuron) {
  const root = byId("diagram").firstChild;
  root.classList.toggle("tracing", Boolean(neuron));
  for (const old of all("#diagram .label")) old.remove();
  for (const other of all(".neuron")) other.classList.toggle("lit", other === neuron);
  for (const edge of all(".edge")) {
    const ends = edge.dataset.ends.split(" ");
    const end = ends.indexOf(neuron?.dataset.neuron);
    const far = root.querySelector(`[data-neuron="${ends[1 - end]}"]`);
    edge.classList.toggle("lit", end >= 0);
    far?.classList.add("lit");
    if (edge.dataset.at && (far || !neuron)) root.append(label(edge, { transform: `translate(${edge.dataset.at})` }));
    else if (far) root.append(label(edge, { transform: `${far.getAttribute("transform")} translate(${end ? 42 : -42})` }));
  }
}

function showDiagram() {
  const [root, neurons] = [byId("diagram").firstChild, all(".neuron")];
  const { x, width } = root.getBBox();
  root.setAttribute("viewBox", `${x - 8} 0 ${width + 16} ${root.dataset.height}`);
  root.style.setProperty("--width", `${width + 16}px`);
  followPointer(neurons, (place) => trace(neurons[place]));
  trace();
}

function showSample(place) {
  const sample = JSON.parse(byId("samples").textContent)[(sampled = place)];
  classButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === place));
  byId("verdict").textContent = sample.verdict;
  byId("activity-key").textContent = sample.key;
  drawActivity(sample, all(".neuron"));
}

function select(place) {
  byId("network").value = selected = within(place, networks.length);
  frontRows.forEach((element, i) => {
    element.classList.toggle("selected", i === selected);
    element.querySelector("button").tabIndex = i === selected ? 0 : -1;
  });
  // Only the table scrolls: scrollIntoView would move the page away from what is being read.
  const [list, own] = [byId("front-rows"), frontRows[selected]];
  const hidden = own.offsetTop < list.scrollTop + 60 ||
    own.offsetTop + own.offsetHeight > list.scrollTop + list.clientHeight;
  if (hidden) list.scrollTop = own.offsetTop - list.clientHeight / 2;
  for (const point of frontPoints) point.classList.toggle("selected", placeOf(point) === selected);
  for (const part of networks[selected].content.cloneNode(true).children) {
    byId(part.id).replaceChildren(...part.childNodes);
  }
  showDiagram();
  followPointer(all("#rules li"), (rule) => all("[data-rule]").forEach((bell) =>
    bell.classList.toggle("dim", rule >= 0 && Number(bell.dataset.rule) !== rule)));
  if (classButtons.length) showSample(sampled);
}

const frontPoints = all('#front .series :is([href="#dot"], [href="#square"])');
const placeOf = (point) => frontPoints.indexOf(point) % networks.length;
// The nearest point takes a click, so that crowded points need no steady hand.
byId("front").addEventListener("click", ({ clientX, clientY }) => {
  const away = frontPoints.map((point) => point.getBoundingClientRect())
    .map((box) => Math.hypot(box.x + box.width / 2 - clientX, (box.y + box.height / 2 - clientY) / 4));
  select(placeOf(frontPoints[away.indexOf(Math.min(...away))]));
});
classButtons.forEach((button, place) => button.addEventListener("click", () => showSample(place)));
byId("network").addEventListener("change", (event) => select(event.target.selectedIndex));
byId("previous").addEventListener("click", () => select(selected - 1));
byId("next").addEventListener("click", () => select(selected + 1));
frontRows.forEach((element, place) => element.addEventListener("click", () => select(place)));
onArrows(byId("front"), (step) => select(selected + step));
onArrows(byId("front-rows"), (step) => {
  select(selected + step);
  frontRows[selected].querySelector("button").focus();
});
select(selected);
