import {get, isOutage, poll, post, reporting} from './api.js';
import {$, keyed, make, number, refList, selectedID, setText} from './dom.js';
import {card, componentList} from './fields.js';
import {reveal} from './tree.js';

const showAncestors = refList($('ancestors'));
const showComponents = componentList($('components'));
const showResources = componentList($('resource-list'));
const showLinks = keyed($('links'), l => l.name + l.incoming, ({name, incoming}) => {
  const refs = make('span.refs'), rest = make('span.faint'), showRefs = refList(refs);
  return [card(name, [incoming ? 'links to this' : 'links from this'], make('div.fields', {}, refs, rest)), l => {
    showRefs(l.refs);
    setText(rest, l.count > l.refs.length ? `and ${number(l.count - l.refs.length)} more` : '');
  }];
});

let shown = null; // the id that the buttons act on

function showNothing(why) {
  shown = null;
  setText($('nothing'), why);
  $('nothing').hidden = false;
  $('about').hidden = $('details').hidden = true;
}

function show(entity) {
  if (shown !== entity.id) {
    setText($('entity-error'), '');
    reveal(entity.ancestors);
  }
  shown = entity.id;
  $('nothing').hidden = true;
  $('about').hidden = $('details').hidden = false;
  $('destroy-deep').hidden = !entity.children;
  setText($('name'), entity.name ?? 'Entity');
  setText($('uuid'), entity.id);
  showAncestors(entity.ancestors?.toReversed());
  showComponents(entity.components, entity.id);
  showLinks(entity.links);
}

addEventListener('hashchange', poll(200, async signal => {
  const id = selectedID();
  if (id) show(await get('entity', {id}, signal));
  else showNothing('Choose an entity to see its components.');
}, error => {
  if (!isOutage(error)) showNothing(error.status === 404 ? `The entity ${selectedID()} is not alive.` : error.message);
}));

poll(200, async signal => {
  if ($('resources').hidden) return;
  const resources = await get('resources', {}, signal);
  showResources(resources);
  $('no-resources').hidden = resources.length > 0;
});

const destroy = deep => () => reporting($('entity-error'), () => post('destroy', {entity: shown, deep}));
$('destroy').onclick = destroy(false);
$('destroy-deep').onclick = destroy(true);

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

$('copy').onclick = () => reporting($('entity-error'), async () => {
  const files = await get('prefab', {id: shown});
  $('file-list').replaceChildren(...files.map(({name, text}) => {
    const pre = make('pre', {}, text);
    const button = make('button', {onclick: () => copy(name, pre)}, 'Copy');
    return make('div.file', {}, make('div.line', {}, make('h3', {}, name), make('span.gap'), button), pre);
  }));
  $('files').showModal();
  $('file-list').querySelector('button').click();
});
