// Shows the Vega-Lite charts that the API defines, in the page's colours and at its widths.

import { follow } from "./api.js";
import { plain } from "./controls.js";
import { element } from "./dom.js";

const VEGA_LITE = "application/vnd.vegalite.v6+json";
const ONE_LEGEND_ROW = 560;
const OFF_SCREEN_PAUSE_MS = 400;
const OPTIONS = {
  renderer: "svg",
  actions: false,
  // The page's security policy forbids compiled expressions and inserted style sheets.
  ast: true,
  defaultStyle: false,
  tooltip: false,
  // Errors only: Vega warns of each layer that has no rows.
  logLevel: 1,
};

// The library is large, so the answer does not wait for it.
const library = import("./vega.js");

/** Makes a figure draw the reply to each request that the returned function is given. */
export function chartIn(figure) {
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
      queued = false;
      refuse("This chart could not be drawn. Reload the page to try again.");
      reportError(error);
    });
  }

  function refuse(reason) {
    note.textContent = plain(reason);
    figure.classList.add("refused");
  }

  new ResizeObserver(redraw).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  return follow(({ answer, problem }) => {
    chart = answer;
    if (problem) refuse(problem.detail);
    else redraw();
  }, VEGA_LITE);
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
  const columns = plot.clientWidth < ONE_LEGEND_ROW ? 2 : 0;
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
