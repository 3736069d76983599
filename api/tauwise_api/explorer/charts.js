// Shows the Vega-Lite charts that the API defines, in the page's colours and at its widths.

import { follow } from "./api.js";
import { byId, element } from "./dom.js";
import { inPageWords } from "./problems.js";

const VEGA_LITE = "application/vnd.vegalite.v6+json";
// The least widths at which the longest legend fits in one row, and in two columns.
const [ONE_LEGEND_ROW, TWO_LEGEND_COLUMNS] = [720, 440];
const TIP_GAP = 14;
const OFF_SCREEN_PAUSE_MS = 400;
const OPTIONS = {
  renderer: "svg",
  actions: false,
  // The page's security policy forbids compiled expressions and inserted style sheets.
  ast: true,
  defaultStyle: false,
  tooltip: showTip,
  // Errors only: Vega warns of each layer that has no rows.
  logLevel: 1,
};

// The library is large, so the answer does not wait for it.
const library = import("./vega.js");

/** Makes a figure draw the reply to each request that the returned function is given. */
export function chartIn(figure, askForKey) {
  const [heading, note] = [element("h2"), element("p")];
  const plot = element("div", { className: "plot", role: "img" });
  figure.prepend(element("figcaption", {}, heading, note));
  figure.append(plot);

  let chart, compiled, embedded;
  let drawing = Promise.resolve();
  let queued = false;

  async function draw() {
    await library;
    await turnOf(plot);
    queued = false;
    if (!chart || !plot.clientWidth) return;
    const { title, datasets, ...rest } = chart;
    const spec = fitted(rest, plot);
    // Compiling is the slow part, and most replies differ only in their rows.
    if (JSON.stringify(spec) === compiled) {
      for (const [name, rows] of Object.entries(datasets)) {
        embedded.view.data(name, structuredClone(rows));
      }
      await embedded.view.resize().runAsync();
    } else {
      compiled = null;
      embedded?.finalize();
      embedded = await window.vegaEmbed(plot, structuredClone({ ...spec, datasets }), OPTIONS);
      compiled = JSON.stringify(spec);
    }
    if (!chart) return;
    heading.textContent = plot.ariaLabel = title.text;
    note.textContent = title.subtitle;
    figure.classList.remove("refused");
  }

  function redraw() {
    if (queued) return;
    queued = true;
    drawing = drawing.then(draw).catch((error) => {
      [queued, compiled] = [false, null];
      refuse("This chart could not be drawn.");
      reportError(error);
    });
  }

  function refuse(reason) {
    note.textContent = inPageWords(reason);
    figure.classList.add("refused");
  }

  new ResizeObserver(redraw).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  plot.addEventListener("pointerleave", hideTip);
  // A finger never hovers, and seldom lands on a small mark.
  plot.addEventListener("click", (event) => showTip(null, event, null, nearestTip(plot, event)));

  function showReply({ answer, problem }) {
    chart = answer;
    if (!problem) return redraw();
    refuse(problem.status === 401 ? "This chart needs the API key." : problem.detail);
    if (problem.status === 401) askForKey();
  }
  return follow(showReply, (isLate) => (figure.ariaBusy = isLate), VEGA_LITE);
}

/** Vega's tooltip handler: puts the text of the mark under the pointer beside it, as text. */
function showTip(handler, event, item, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const beside = (at, size, room) => Math.max(0, at + TIP_GAP + size < room ? at + TIP_GAP : at - TIP_GAP - size);
  tip.style.left = `${beside(event.clientX, tip.offsetWidth, document.documentElement.clientWidth)}px`;
  tip.style.top = `${beside(event.clientY, tip.offsetHeight, innerHeight)}px`;
}

const hideTip = () => (byId("tip").hidden = true);
addEventListener("pointerdown", hideTip);

function nearestTip(plot, { clientX: x, clientY: y }) {
  const tips = [...plot.querySelectorAll(".role-mark > path")].flatMap((mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    // Vega keeps each mark's item on its element.
    return mark.__data__.tooltip ? [{ distance, text: mark.__data__.tooltip }] : [];
  });
  return tips.sort((one, other) => one.distance - other.distance)[0]?.text;
}

/** The next frame for a chart in view. The others wait, which leaves a drag more frames. */
function turnOf(plot) {
  const { top, bottom } = plot.getBoundingClientRect();
  if (bottom >= 0 && top < innerHeight) return new Promise(requestAnimationFrame);
  return new Promise((resolve) => setTimeout(resolve, OFF_SCREEN_PAUSE_MS));
}

/** The chart at the element's size, with each colour parameter set from the style sheet. */
function fitted(spec, plot) {
  const style = getComputedStyle(plot);
  const columns = plot.clientWidth >= ONE_LEGEND_ROW ? 0 : plot.clientWidth >= TWO_LEGEND_COLUMNS ? 2 : 1;
  return {
    ...spec,
    width: plot.clientWidth,
    height: plot.clientHeight,
    padding: 2,
    autosize: { type: "fit", contains: "padding" },
    params: spec.params.map(({ name }) => ({ name, value: style.getPropertyValue(`--${name}`) })),
    config: { ...spec.config, font: style.fontFamily, legend: { ...spec.config.legend, columns } },
  };
}
