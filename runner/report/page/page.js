// @ts-check
"use strict";

// Each result is rendered by the Go side, escaped, into a template beside its cell. This script only shows and hides.

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

const [pane] = all("#result");
const [shown] = all("#shown");
const form = /** @type {HTMLFormElement} */ (all("#filters")[0]);
const search = /** @type {HTMLInputElement} */ (all("#search")[0]);
const cells = all(".cell");
const areas = /** @type {HTMLDetailsElement[]} */ (all(".area"));
const openAtFirst = areas.filter((area) => area.open);

/** @param {string | undefined} address */
const cellAt = (address) => cells.find((cell) => cell.getAttribute("href") === address);

function showResult() {
  const cell = cellAt(location.hash) ?? cellAt(pane.dataset.first);
  if (!(cell?.nextElementSibling instanceof HTMLTemplateElement)) return;
  for (const other of all(".cell[aria-current]")) other.removeAttribute("aria-current");
  cell.setAttribute("aria-current", "true");
  cell.closest("details")?.setAttribute("open", "");
  pane.replaceChildren(cell.nextElementSibling.content.cloneNode(true));
  pane.scrollTop = 0;
  // On a narrow screen the pane lies below the matrix.
  if (location.hash) pane.scrollIntoView();
}

function applyFilters() {
  const chosen = new FormData(form);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const filtering = words.length > 0 || chosen.has("status") || chosen.has("provider");
  /** @type {(cell: HTMLElement, name: string) => boolean} */
  const allowed = (cell, name) => !chosen.has(name) || chosen.getAll(name).includes(cell.dataset[name] ?? "");
  let matches = 0;
  for (const cell of cells) {
    const text = (cell.dataset.words ?? "").toLowerCase();
    const match = allowed(cell, "status") && allowed(cell, "provider") && words.every((word) => text.includes(word));
    cell.classList.toggle("dim", !match);
    matches += Number(match);
  }
  for (const row of all(".row")) row.hidden = !row.querySelector(".cell:not(.dim)");
  for (const area of areas) {
    area.hidden = !area.querySelector(".row:not([hidden])");
    area.open = filtering || openAtFirst.includes(area);
  }
  shown.textContent = filtering ? `${matches} of ${cells.length}` : "";
}

/** @param {MouseEvent} event */
function followClick({ target }) {
  if (!(target instanceof Element)) return;
  const cause = target.closest("[data-search]")?.getAttribute("data-search");
  if (cause) {
    form.reset();
    search.value = cause;
    applyFilters();
  }
  const exchange = target.getAttribute("data-exchange");
  if (exchange) pane.querySelector(`.step[data-n="${Number(exchange)}"]`)?.scrollIntoView({ block: "center" });
  if (target.matches(".row > span")) all(".cell:not(.dim)", target.parentElement ?? target)[0]?.click();
}

/**
 * The keys j and k step through the results that the filters let through.
 * @param {KeyboardEvent} event
 */
function stepByKey({ key, target, ctrlKey, metaKey }) {
  const direction = { j: 1, k: -1 }[key];
  if (!direction || target === search || ctrlKey || metaKey) return;
  const visible = all(".cell:not(.dim)");
  const next = visible[visible.findIndex((cell) => cell.hasAttribute("aria-current")) + direction];
  next?.closest("details")?.setAttribute("open", "");
  next?.scrollIntoView({ block: "center" });
  next?.click();
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", followClick);
addEventListener("keydown", stepByKey);
addEventListener("hashchange", showResult);
showResult();
