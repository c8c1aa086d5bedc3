// This is what the keyboard and dragging do in the tree.

import {$} from './dom.js';
import {enter} from './entity.js';
import {hasModifier, neighbor, rove} from './keys.js';
import {change} from './messages.js';
import {reveal} from './tree.js';
import {select} from './view.js';

const tree = $('tree');

function moveTo(row) {
  const control = row?.querySelector('a, .back:enabled, .next:enabled');
  if (!control) return;
  rove(tree, control);
  control.focus();
  if (row.dataset.id) select(row.dataset.id, true);
}

// sideways opens or closes a row, or else goes to its parent or its first child.
function sideways(row, rows, key) {
  const twist = row.querySelector('.twist'), left = key === 'ArrowLeft', i = rows.indexOf(row);
  if (!twist) row.querySelector(left ? '.back' : '.next').focus();
  else if (!twist.disabled && left === (twist.ariaExpanded === 'true')) twist.click();
  else if (left) moveTo(rows.slice(0, i).findLast(above => above.dataset.depth < Number(row.dataset.depth)));
  else if (!twist.disabled) moveTo(rows[i + 1]);
}

tree.onkeydown = event => {
  const row = event.target.closest('.row'), rows = [...tree.children], {key} = event;
  if (!row || hasModifier(event)) return;
  if (key === 'Enter' && event.target.matches('a')) return enter(row.dataset.id);
  if (key === 'ArrowLeft' || key === 'ArrowRight') sideways(row, rows, key);
  else if (['ArrowUp', 'ArrowDown', 'Home', 'End'].includes(key)) moveTo(neighbor(rows, row, key));
  else return;
  event.preventDefault();
};

let dragged = null;

function markTarget(target) {
  for (const row of tree.children) row.classList.toggle('target', row === target);
}

// targetOf returns the row that a drop would go under, if there is one.
function targetOf(event) {
  const row = event.target.closest('.row[data-id]');
  return dragged && row?.dataset.id !== dragged ? row : null;
}

tree.ondragstart = event => dragged = document.body.classList.contains('read-only') ? null : event.target.closest('.row')?.dataset.id;
tree.ondragend = () => markTarget(dragged = null);
tree.ondragleave = () => markTarget(null);
tree.ondragover = event => {
  markTarget(targetOf(event));
  if (targetOf(event)) event.preventDefault();
};
tree.ondrop = async event => {
  const entity = dragged, parent = targetOf(event)?.dataset.id;
  event.preventDefault();
  if (parent && !await change('reparent', {entity, parent})) reveal(entity);
};
