// Drawing a computation graph from graph.py, at the places that graph_layout.py chose.

const SMALLEST_SCALE = 0.72; // below this the numbers are hard to read
const GRAPH_PADDING = 12;

function textCell(kind, text, { x, y, width, height }) {
  return svg(
    "g",
    { class: kind },
    svg("rect", { x, y, width, height }),
    svg("text", { x: x + width / 2, y: y + height / 2 }, text),
  );
}

function drawBox(box, facts, before) {
  const rows = ["data", "grad"].map((kind, i) => [
    `mge-${kind}${facts[i] === before[i] ? "" : " mge-changed"}`,
    `${kind} ${facts[i]}`,
  ]);
  if (box.text) rows.unshift(["mge-name", box.text]);
  const { x, y, width } = box;
  const height = box.height / rows.length;
  return svg(
    "g",
    { class: "mge-node", "data-label": box.text },
    ...rows.map(([kind, text], i) => textCell(kind, text, { x, y: y + i * height, width, height })),
    svg("rect", { class: "mge-outline", x, y, width, height: box.height }),
  );
}

function drawArrow([tip, start, ...curve]) {
  const [x, y] = curve.at(-1);
  const [dx, dy] = [0.4 * (tip[1] - y), 0.4 * (x - tip[0])];
  return svg(
    "g",
    { class: "mge-arrow" },
    svg("path", { d: `M${start}C${curve.join(" ")}` }),
    svg("polygon", { points: [tip, [x + dx, y + dy], [x - dx, y - dy]].join(" ") }),
  );
}

function graphView() {
  const picture = svg("svg", { role: "img" });
  const node = html("div", { class: "mge-graph" }, picture);
  let room = 0;

  function measure() {
    room = node.clientWidth;
  }

  function draw(graph) {
    // Left to right, as in the chapters, unless only top to bottom fits the page.
    const [wide, tall] = graph.layouts;
    const fits = SMALLEST_SCALE * (wide.width + 2 * GRAPH_PADDING) <= room;
    const layout = fits || wide.width <= tall.width ? wide : tall;
    const [width, height] = [layout.width, layout.height].map((side) => side + 2 * GRAPH_PADDING);
    picture.setAttribute("viewBox", [-GRAPH_PADDING, -GRAPH_PADDING, width, height].join(" "));
    picture.setAttribute("aria-label", graph.alt);
    picture.style.maxWidth = `${1.15 * width}px`;
    picture.style.minWidth = `${SMALLEST_SCALE * width}px`;
    patch(picture, [
      ...layout.arrows.map(drawArrow),
      ...layout.ops.map((op) => textCell("mge-op", op.text, op)),
      ...layout.boxes.map((box, i) => drawBox(box, graph.facts[i], graph.before[i])),
    ]);
  }

  return { node, measure, draw };
}
