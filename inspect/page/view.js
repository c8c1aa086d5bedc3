import {refreshAll} from './api.js';
import {hrefOf} from './dom.js';
import {hasModifier} from './keys.js';

// The view is what the page shows, apart from the entity, which is in the address.
// Each entry of the browser's history has its own, so Back and a reload restore it.
export const view = {search: '', query: '', from: 0, open: {}, tab: 'systems', folded: [], scroll: {}};

export const selectedID = () => new URLSearchParams(location.hash.slice(1)).get('entity');

const maxKept = 100;

// Views are kept here, since browsers ration calls of history.replaceState.
const kept = new Map(JSON.parse(sessionStorage.getItem('views')));
const newKey = () => Math.random().toString(36).slice(2);
let key;

function keep() {
  kept.delete(key);
  kept.set(key, structuredClone(view));
  if (kept.size > maxKept) kept.delete(kept.keys().next().value);
}

addEventListener('pagehide', () => {
  keep();
  sessionStorage.setItem('views', JSON.stringify([...kept]));
});

const panes = [...document.querySelectorAll('.scroll')];
const unrestored = new Set();

for (const pane of panes) {
  pane.addEventListener('scroll', () => {
    if (!unrestored.has(pane) && pane.checkVisibility()) view.scroll[pane.id] = pane.scrollTop;
  });
}

// restoreScroll is called whenever a pane has been filled.
export function restoreScroll(pane) {
  if (unrestored.delete(pane)) pane.scrollTop = view.scroll[pane.id] ?? 0;
}

const listeners = [];

// onVisit's listener is told of each change of entity, and whether a view came back with it.
export const onVisit = listener => listeners.push(listener);

// visit takes up the present entry of the history.
export function visit() {
  key = history.state?.key ?? newKey();
  if (!history.state) history.replaceState({key}, '');
  const restored = kept.has(key);
  if (restored) Object.assign(view, structuredClone(kept.get(key)));
  else view.scroll.details = 0;
  for (const pane of panes) if (restored || pane.id === 'details') unrestored.add(pane);
  for (const listener of listeners) listener(restored);
  refreshAll();
}

// select shows an entity. With replace, Back skips the one before.
export function select(id, replace = false) {
  keep();
  history[replace || id === selectedID() ? 'replaceState' : 'pushState']({key: newKey()}, '', hrefOf(id));
  if (replace) kept.delete(key);
  visit();
}

addEventListener('popstate', () => {
  keep();
  visit();
});

addEventListener('click', event => {
  const link = event.target.closest('a[href^="#entity="]');
  if (!link || hasModifier(event)) return;
  event.preventDefault();
  select(link.hash.slice(hrefOf('').length));
});
