// These are the buttons that change the selected entity.

import {post} from './api.js';
import {$} from './dom.js';
import {act, edit, shown} from './entity.js';
import {pick} from './picker.js';
import {reveal} from './tree.js';
import {select} from './view.js';

const bring = (name, body) => act(async () => select((await post(name, body)).id));

for (const [suffix, deep] of [['', false], ['-deep', true]]) {
  $('clone' + suffix).onclick = () => bring('clone', {entity: shown.id, deep});
  $('enable' + suffix).onclick = () => edit('enable', {on: Boolean(shown.disabled), deep});
  $('destroy' + suffix).onclick = () => edit('destroy', {deep});
}

$('add-child').onclick = () => bring('create', {name: 'Entity', parent: shown.id});
$('spawn-child').onclick = () => bring('spawn', {name: $('prefab').value, parent: shown.id});
$('add').onclick = () => edit('add', {type: Number($('component').value)});

$('move').onclick = async () => {
  const entity = shown.id, parent = await pick(`Move ${$('name').textContent} under`, 'Make it a root');
  if (parent && !await edit('reparent', {entity, parent})) reveal(entity);
};

$('link').onclick = async () => {
  const entity = shown.id, {value, text} = $('relation').selectedOptions[0];
  const target = await pick(`${$('name').textContent}: ${text}`);
  if (target) edit('link', {entity, type: Number(value), target});
};
