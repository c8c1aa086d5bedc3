import {post} from './api.js';
import {catalog, onCatalog} from './catalog.js';
import {$, optionList} from './dom.js';
import {reporting} from './messages.js';
import {select} from './view.js';

const showPrefabs = optionList($('prefab'));

onCatalog(() => {
  showPrefabs(catalog.prefabs);
  $('prefab').hidden = $('spawn-prefab').hidden = !catalog.prefabs.length;
});

const bring = (name, body) => reporting($('spawn-error'), async () => select((await post(name, body)).id));

$('create').onclick = () => bring('create', {name: 'Entity'});
$('spawn').onsubmit = event => {
  event.preventDefault();
  bring('spawn', {name: $('prefab').value});
};
