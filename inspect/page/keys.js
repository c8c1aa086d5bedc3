// Tab stops once in a toolbar or a list of tabs, and the arrow keys move within it.

const controls = group => [...group.querySelectorAll('a, button')];
const usable = control => !control.disabled && control.checkVisibility();

// rove makes one control of a group its stop: the first of those wanted that can be.
export function rove(group, ...wanted) {
  const all = controls(group);
  const stop = [...wanted, group.querySelector('[tabindex="0"]'), ...all].find(c => all.includes(c) && usable(c)) ?? all[0];
  for (const control of all) control.tabIndex = control === stop ? 0 : -1;
}

export const hasModifier = event => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

// neighbor returns the item that a key leads to, if it leads to one.
export function neighbor(items, current, key) {
  const i = items.indexOf(current);
  return items[{ArrowLeft: i - 1, ArrowUp: i - 1, ArrowRight: i + 1, ArrowDown: i + 1, Home: 0, End: items.length - 1}[key]];
}

addEventListener('keydown', event => {
  const group = event.target.closest('[role=toolbar], [role=tablist]');
  const next = group && !hasModifier(event) && neighbor(controls(group).filter(usable), event.target, event.key);
  if (!next) return;
  event.preventDefault();
  rove(group, next);
  next.focus();
  if (next.role === 'tab') next.click();
});
