import {get} from './api.js';
import {$, make, setText} from './dom.js';
import {act, shown} from './entity.js';

// copy falls back to selecting the text, since a page served over plain HTTP
// from another machine has no clipboard.
async function copy(name, node) {
  try {
    await navigator.clipboard.writeText(node.textContent);
    setText($('copied'), `${name} is on the clipboard`);
  } catch {
    getSelection().selectAllChildren(node);
    setText($('copied'), `${name} is selected, ready to copy`);
  }
}

$('copy').onclick = () => act(async () => {
  const files = await get('prefab', {id: shown.id});
  $('file-list').replaceChildren(...files.map(({name, text}) => {
    const pre = make('pre', {}, text);
    const button = make('button', {onclick: () => copy(name, pre)}, 'Copy');
    return make('div.file', {}, make('div.line', {}, make('h3', {}, name), make('span.gap'), button), pre);
  }));
  $('files').showModal();
  $('file-list').querySelector('button').click();
});
