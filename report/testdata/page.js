// What TestPageInABrowser asks of a page. Each function returns a list of faults.

function texts(root) {
  const found = [], walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, element = node.parentElement;
    if (node.data.trim() && element.checkVisibility()) found.push({ node, element, text: node.data.slice(0, 40) });
  }
  return found;
}

// boxes returns where the lines of a text can be seen.
function boxes({ node, element }) {
  const range = document.createRange();
  range.selectNodeContents(node);
  const clip = getComputedStyle(element).overflow == "hidden" && element.getBoundingClientRect();
  return [...range.getClientRects()].map(r => !clip ? r : {
    left: Math.max(r.left, clip.left), right: Math.min(r.right, clip.right), top: Math.max(r.top, clip.top), bottom: Math.min(r.bottom, clip.bottom),
  }).filter(r => r.right > r.left && r.bottom > r.top);
}

function meet(a, b) {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
}

function layoutFaults() {
  const faults = [];
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  document.querySelectorAll("figure, .tiles, nav").forEach((block, n) => {
    const fault = text => faults.push(`block ${n} (${block.className}): ${text}`), outer = block.getBoundingClientRect();
    const labels = texts(block).map(t => ({ ...t, boxes: boxes(t) }));
    labels.forEach((a, i) => {
      if (a.boxes.some(r => r.left < outer.left - 2 || r.right > outer.right + 2)) fault(`${a.text} sticks out`);
      // Names may be cut where they have no room, but numbers and dates never.
      if (a.element.matches(".level span, :not(.heatmap) > * > .side span") && /^[ -~]*$/.test(a.text) && a.element.scrollWidth > a.element.clientWidth + 1) fault(`${a.text} is clipped`);
      for (const b of labels.slice(0, i)) if (a.boxes.some(r => b.boxes.some(s => meet(r, s)))) fault(`${a.text} overlaps ${b.text}`);
    });
    const plot = block.querySelector(".plot, .track");
    if (plot && plot.clientWidth < 40) fault(`the plot is ${plot.clientWidth} pixels wide`);
    if (plot && !texts(block).some(t => t.element.matches(".axis span"))) fault("the axis has no labels");
  });
  return faults;
}

function contrastFaults() {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = colour => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = element => {
    if (element.matches("figcaption i")) return behind(element.parentElement);
    if (element.matches(".heat")) {
      const classes = [...element.classList].filter(name => /^(heat|h\d|below)$/.test(name)).join(" ");
      return getComputedStyle(element.closest("figure").querySelector(`rect[class="${classes}"]`)).fill;
    }
    const colour = getComputedStyle(element).backgroundColor;
    return colour == "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const faults = new Set(), check = (element, least) => {
    const a = luminance(getComputedStyle(element).color), b = luminance(behind(element)), ratio = Math.max(a / b, b / a);
    if (ratio < least) faults.add(`${element.tagName} ${element.className} has a contrast of ${ratio.toFixed(1)}`);
  };
  texts(document.body).forEach(t => check(t.element, 4.5));
  document.querySelectorAll("figcaption i:not(.heat)").forEach(swatch => check(swatch, 2));
  return [...faults];
}

// centreOf scrolls to an element, and returns where to point at it.
function centreOf(element) {
  element.scrollIntoView({ block: "center" });
  const r = element.getBoundingClientRect();
  return [r.x + r.width / 2, r.y + r.height / 2];
}

// shownTip returns the text of the values that are showing, or what is wrong with them.
function shownTip() {
  const tips = [...document.querySelectorAll(".tip")].filter(tip => tip.checkVisibility());
  if (tips.length != 1) return `fault: ${tips.length} tips show`;
  const r = tips[0].getBoundingClientRect();
  if (r.left < 0 || r.right > innerWidth || tips[0].scrollWidth > r.width + 1) return "fault: the tip is cut off";
  return texts(tips[0]).map(t => t.node.data).join("|");
}
