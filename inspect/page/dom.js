// Everything from the game reaches the page as text nodes, through these.

import {rove} from './keys.js';

export const $ = id => document.getElementById(id);

// make('a.link', {href}, child...) builds an element. Strings become text.
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

// setText leaves equal text alone, so that a selection in it survives.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// keyed returns a function that shows a list of items in parent. Each key keeps
// its node, and so its focus. create(item) returns [node, update].
export function keyed(parent, keyOf, create) {
  let views = new Map();
  return (items = []) => {
    const next = new Map();
    for (const item of items) {
      let key = keyOf(item);
      while (next.has(key)) key += "'";
      const view = views.get(key) ?? create(item);
      view[1]?.(item);
      next.set(key, view);
    }
    for (const [key, [node]] of views) if (!next.has(key)) node.remove();
    let at = parent.firstChild;
    for (const [node] of next.values()) {
      if (node === at) at = at.nextSibling;
      else parent.insertBefore(node, at);
    }
    views = next;
  };
}

export const number = n => n.toLocaleString('en');

export const counted = (n, one, many = one + 's') => `${number(n)} ${n === 1 ? one : many}`;

export const shortID = id => id.slice(-8);

export function bytes(n) {
  const power = Math.min(Math.floor(Math.log2(Math.max(n, 1)) / 10), 4), value = n / 1024 ** power;
  return `${value.toFixed(power && value < 100 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export const andMore = (all, shown) => all > shown ? `and ${number(all - shown)} more` : '';

export const hrefOf = id => '#entity=' + id;

// optionList shows texts as the options of a select or a datalist.
export const optionList = parent => keyed(parent, text => text, text => [make('option', {value: text}, text)]);

// pager returns a view of {first, shown, total, noun, less, more, turn}.
export function pager(node) {
  const back = make('button.back', {ariaLabel: 'Previous page'}, '‹');
  const next = make('button.next', {ariaLabel: 'Next page'}, '›');
  const range = make('span.faint');
  node.append(range, make('span.gap'), back, next);
  return page => {
    setText(range, page.shown ? `${number(page.first + 1)}–${number(page.first + page.shown)} of ${number(page.total)}${page.noun ?? ''}` : 'None');
    const focused = document.activeElement;
    back.disabled = !page.less;
    next.disabled = !page.more;
    if (focused.disabled && node.contains(focused)) (focused === back ? next : back).focus();
    back.onclick = () => page.turn(-1);
    next.onclick = () => page.turn(1);
  };
}

export const refNode = ref => ref.dead
  ? make('span.ref.dead', {title: ref.id}, `${shortID(ref.id)} (not alive)`)
  : make('a.ref', {href: hrefOf(ref.id), title: ref.id}, ref.name ?? shortID(ref.id));

// refList shows links to entities in parent, which Tab stops at once.
export function refList(parent) {
  const show = keyed(parent, ref => JSON.stringify([ref.id, ref.name, ref.dead]), ref => [refNode(ref)]);
  parent.role = 'toolbar';
  return refs => {
    show(refs);
    rove(parent);
  };
}
