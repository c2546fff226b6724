// The rules of a fuzzy classifier, and the membership functions of their conditions.

const RULE_COLOURS = ["#3b82c4", "#e07b1f", "#2a9d74", "#d1495b", "#8d6cc4", "#a5764f", "#d46bb1",
  "#7b8794", "#a3a324", "#27a9bd"];

function drawRules({ rules, features }, classes) {
  const colour = (rule) => RULE_COLOURS[rule.conclusion % RULE_COLOURS.length];
  const cells = features.map(() => html("div", {}));
  const curves = rules.map(() => []);
  byId("memberships").replaceChildren(...cells);
  features.forEach(({ name, low, high, conditions }, place) => {
    const { root, toX, toY } = chart(cells[place], {
      x: { low, high, title: short(name, 32) },
      y: { low: 0, high: 1 },
      height: 140,
      left: 32,
      label: `Membership functions on ${name}`,
    });
    for (const [rule, centre, width] of conditions) {
      const points = Array.from({ length: 101 }, (_, i) => low + ((high - low) * i) / 100)
        .map((value) => [toX(value), toY(Math.exp(-(((value - centre) / width) ** 2) / 2))]);
      const curve = svg("path", { class: "series", d: line(points), color: colour(rules[rule]) },
        svg("title", {}, rules[rule].name));
      curves[rule].push(curve);
      root.append(curve);
    }
  });
  const pickOut = (place) => curves.forEach((own, rule) => {
    for (const curve of own) curve.classList.toggle("dim", place !== null && rule !== place);
  });
  const items = rules.map((rule, place) => {
    const word = (text) => html("strong", {}, ` ${text} `);
    const item = html("li", { tabindex: place ? -1 : 0 },
      html("span", { class: "muted" }, `${rule.name}:`),
      rule.conditions.map((condition, i) => [word(i ? rule.joint : "IF"), condition]),
      word(`THEN ${classes[rule.conclusion]}`), html("span", { class: "muted" }, `(${rule.weights})`));
    item.style.setProperty("--own", colour(rule));
    for (const event of ["pointerenter", "focus"]) item.addEventListener(event, () => pickOut(place));
    for (const event of ["pointerleave", "blur"]) item.addEventListener(event, () => pickOut(null));
    onArrows(item, (step) => items[within(place + step, items.length)].focus());
    return item;
  });
  byId("rules").replaceChildren(...items);
}
