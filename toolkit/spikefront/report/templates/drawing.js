// Elements and axes. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child !== null));
  return element;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (value) => String(Number(value.toPrecision(3))).replace("-", "−");
const percent = (value) => `${number(100 * value)}%`;
const count = (value) => value.toLocaleString("en");

function short(text, most) {
  const letters = [...text];
  if (letters.length <= most) return text;
  const tail = Math.floor((most - 1) / 2);
  return `${letters.slice(0, most - 1 - tail).join("")}…${letters.slice(-tail).join("")}`;
}

function table(heads, rows, attributes = {}) {
  const head = html("tr", {}, heads.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([first, ...cells]) =>
    html("tr", {}, html("th", { scope: "row" }, first),
      cells.map((cell) => (cell instanceof Node ? cell : html("td", {}, cell)))));
  return html("table", attributes, html("thead", {}, head), html("tbody", {}, body));
}

function ticks(low, high, most, { log = false, whole = false }) {
  if (log) {
    const all = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
      all.push(...[1, 2, 5].map((digit) => digit * 10 ** power));
    }
    const inside = all.filter((value) => value >= low && value <= high);
    return inside.filter((_, place) => place % Math.ceil(inside.length / (most + 2)) === 0);
  }
  const least = Math.max((high - low) / most, whole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find((digit) => digit * unit >= least);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, place) => (first + place) * step);
}

function scale({ low, high, log }, from, to) {
  const warp = log ? Math.log : (value) => value;
  return (value) => from + ((to - from) * (warp(value) - warp(low))) / (warp(high) - warp(low));
}

// Put empty axes in `parent`, at its own width so that text keeps its size on a phone.
// An axis is {low, high, title, format, log, whole}; without `y` there is only the x axis.
function chart(parent, { x, y, height, label, left = 54 }) {
  const width = Math.max(parent.clientWidth, 200);
  const [top, bottom, right] = [12, height - (x.title ? 42 : 24), width - 16];
  for (const axis of y ? [x, y] : [x]) if (!(axis.high > axis.low)) axis.high = axis.low + 1;
  const tickText = (axis, value) =>
    axis.format ? axis.format(value) : String(Number(value.toPrecision(8))).replace("-", "−");
  const yTicks = y ? ticks(y.low, y.high, Math.max(2, (bottom - top) / 36), y) : [];
  // Long numbers must clear the axis's title.
  left = greatest([left, ...yTicks.map((value) => 24 + 7.5 * tickText(y, value).length)]);
  const [toX, toY] = [scale(x, left, right), y && scale(y, bottom, top)];
  const root = svg("svg", { width, height, role: "img", "aria-label": label });
  const text = (attributes, words) => svg("text", { "text-anchor": "middle", ...attributes }, words);
  for (const value of ticks(x.low, x.high, Math.max(3, (right - left) / 60), x)) {
    root.append(svg("path", { class: "grid", d: `M${toX(value)} ${top}V${bottom}` }),
      text({ x: toX(value), y: bottom + 16 }, tickText(x, value)));
  }
  for (const value of yTicks) {
    root.append(svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
      text({ x: left - 6, y: toY(value) + 4, "text-anchor": "end" }, tickText(y, value)));
  }
  if (x.title) root.append(text({ x: (left + right) / 2, y: height - 6 }, x.title));
  if (y?.title) root.append(text({ transform: `translate(11 ${bottom / 2}) rotate(-90)` }, y.title));
  parent.replaceChildren(root);
  return { root, toX, toY, top, bottom, left, right };
}

const line = (points) => points.map(([x, y], place) => `${place ? "L" : "M"}${x} ${y}`).join("");
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

// How far each key moves in a list.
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
