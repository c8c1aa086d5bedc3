// Everything from the game reaches the page as text nodes, through these.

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

export const hrefOf = id => '#entity=' + id;

export const selectedID = () => new URLSearchParams(location.hash.slice(1)).get('entity');

// refList shows links to entities in parent.
export const refList = parent => keyed(parent, JSON.stringify, ref => [
  ref.dead
    ? make('span.ref.dead', {title: ref.id}, `${shortID(ref.id)} (not alive)`)
    : make('a.ref', {href: hrefOf(ref.id), title: ref.id}, ref.name ?? shortID(ref.id)),
]);
