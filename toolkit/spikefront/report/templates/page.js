// The selection of a network and a sample, which the address keeps.

const networks = all("template.network");
const frontRows = all("#front-rows tbody tr");
const frontPoints = all('#front .series :is([href="#dot"], [href="#square"])');
const classButtons = all("#classes button");
const placeOfPoint = (point) => frontPoints.indexOf(point) % networks.length;
let [selected, sampled, order] = [-1, 0, [0, 1]];

// A table that is wider than its room says so.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const box = target.closest(".scroll");
    box?.parentNode.classList.toggle("wide", box.scrollWidth > box.clientWidth + 1);
  }
});

function showNetwork() {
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
  for (const point of frontPoints) point.classList.toggle("selected", placeOfPoint(point) === selected);
  for (const part of networks[selected].content.cloneNode(true).children) {
    byId(part.id)?.replaceChildren(...part.childNodes);
  }
  watchDiagram();
  if (byId("rules")) watchRules();
  sortConnections(...order);
  // All samples are drawn, since all are printed.
  const [samples, neurons] = [JSON.parse(byId("samples").textContent), all(".neuron")];
  if (samples.length) byId("activity").replaceChildren(...samples.map((one) => drawActivity(one, neurons)));
  widths.disconnect();
  for (const element of all(".scroll, .scroll table")) widths.observe(element);
}

function show(network, sample) {
  const before = selected;
  [selected, sampled] = [within(network, networks.length), within(sample, classButtons.length)];
  if (selected !== before) showNetwork();
  classButtons.forEach((button, i) => button.setAttribute("aria-pressed", i === sampled));
  all(".sample").forEach((element, i) => element.classList.toggle("selected", i === sampled));
}

function select(network, sample = sampled) {
  show(network, sample);
  history.replaceState(null, "", `#network=${selected}&class=${sampled}`);
}

function followAddress() {
  const given = (name, usual) => Number(location.hash.match(`[#&]${name}=(\\d+)`)?.[1] ?? usual);
  show(given("network", document.body.dataset.chosen), given("class", 0));
  byId("network").value = selected;
}

// The nearest point takes a click, so that crowded points need no steady hand.
byId("front").addEventListener("click", ({ clientX, clientY }) => {
  const away = frontPoints.map((point) => point.getBoundingClientRect())
    .map((box) => Math.hypot(box.x + box.width / 2 - clientX, (box.y + box.height / 2 - clientY) / 4));
  select(placeOfPoint(frontPoints[away.indexOf(Math.min(...away))]));
});
classButtons.forEach((button, place) => button.addEventListener("click", () => select(selected, place)));
byId("network").addEventListener("change", (event) => select(event.target.selectedIndex));
byId("previous").addEventListener("click", () => select(selected - 1));
byId("next").addEventListener("click", () => select(selected + 1));
frontRows.forEach((element, place) => element.addEventListener("click", () => select(place)));
onArrows(byId("front-rows"), (step) => {
  select(selected + step);
  frontRows[selected].querySelector("button").focus();
});
// The other keys scroll the page, and these two scroll a wide table that has the focus.
onArrows(document, (step) => select(selected + step), ({ key, target }) =>
  /Left|Right/.test(key) && !target.closest("select, .wide > .scroll"));
byId("connections").addEventListener("click", ({ target }) => {
  const column = target.closest("thead th")?.cellIndex;
  if (column !== undefined) sortConnections(...(order = [column, column === order[0] ? -order[1] : 1]));
});
byId("copy").addEventListener("click", ({ target }) => {
  // Unlike navigator.clipboard, this also works on a page that is served without TLS.
  getSelection().selectAllChildren(byId("command"));
  target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});
for (const event of ["hashchange", "pageshow"]) addEventListener(event, followAddress);
followAddress();
