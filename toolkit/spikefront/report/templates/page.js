// The selection, and what is drawn again when it changes.

const data = JSON.parse(byId("data").textContent);
const frontRows = [...document.querySelectorAll("#front-rows tbody tr")];
const classButtons = data.sampled.map((label, place) => {
  const name = data.classes[label];
  const button = html("button", { type: "button", title: name }, short(name, 24));
  button.addEventListener("click", () => showSample(place));
  return button;
});
let [selected, sampled] = [data.chosen, 0];

function showSample(place) {
  sampled = place;
  const { samples, diagram } = data.networks[selected];
  classButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === place));
  byId("verdict").textContent = samples[place].verdict;
  byId("activity-key").textContent = samples[place].key;
  drawActivity(samples[place], diagram, data.targets);
}

function select(row) {
  selected = within(row, data.networks.length);
  const network = data.networks[selected];
  byId("network").value = selected;
  frontRows.forEach((element, i) => {
    element.classList.toggle("selected", i === selected);
    element.querySelector("button").tabIndex = i === selected ? 0 : -1;
  });
  // Only the table scrolls: scrollIntoView would move the page away from what is being read.
  const [list, own] = [byId("front-rows"), frontRows[selected]];
  const hidden = own.offsetTop < list.scrollTop + 60 ||
    own.offsetTop + own.offsetHeight > list.scrollTop + list.clientHeight;
  if (hidden) list.scrollTop = own.offsetTop - list.clientHeight / 2;
  byId("measures").replaceChildren(...network.measures.map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));
  drawFront(data, selected, select);
  if (network.rules) drawRules(network.rules, data.classes);
  drawDiagram(network.diagram, data.radius);
  drawConnections(network.diagram, data.weight);
  drawConfusion(network.confusion, data.classes);
  if (data.sampled.length) showSample(sampled);
  else byId("verdict").textContent = "No class has enough rows to make up a typical one.";
}

function drawAll() {
  if (data.progress.length) drawProgress(data.progress);
  select(selected);
}

byId("classes").append(...classButtons);
byId("network").append(...data.networks.map(({ title }, row) => html("option", { value: row }, title)));
byId("network").addEventListener("change", (event) => select(Number(event.target.value)));
byId("previous").addEventListener("click", () => select(selected - 1));
byId("next").addEventListener("click", () => select(selected + 1));
frontRows.forEach((element, row) => element.addEventListener("click", () => select(row)));
byId("front").tabIndex = 0;
onArrows(byId("front"), (step) => select(selected + step));
onArrows(byId("front-rows"), (step) => {
  select(selected + step);
  frontRows[selected].querySelector("button").focus();
});

let drawnWidth = document.body.clientWidth;
drawAll();
new ResizeObserver(() => {
  if (drawnWidth === document.body.clientWidth) return;
  drawnWidth = document.body.clientWidth;
  requestAnimationFrame(drawAll);
}).observe(document.body);
