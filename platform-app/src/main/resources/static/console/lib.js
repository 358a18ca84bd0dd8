// The only libraries, both served from the jar. Templates make text nodes, so users' text is never markup.
export { html, render, useEffect, useMemo, useRef, useState } from '/_static/htm/3.1.1/preact/standalone.module.js';
export { default as uPlot } from '/webjars/uplot/1.6.30/dist/uPlot.esm.js';
