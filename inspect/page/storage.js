import {get} from './api.js';
import {$, bytes, counted, keyed, make, number, setText} from './dom.js';
import {pollTab} from './tabs.js';

const memory = s => `${bytes(s.used)} of ${bytes(s.reserved)}`;

function storeRow({types = ['no table components']}) {
  const entities = make('span'), size = make('code.faint'), used = make('div.used'), reserved = make('div.reserved', {}, used);
  const node = make('div.store', {},
    make('div.line', {}, entities, make('span.gap'), size), reserved, make('div', {}, ...types.map(name => make('span.chip', {}, name))));
  return [node, store => {
    setText(entities, counted(store.entities, 'entity', 'entities'));
    setText(size, memory(store));
    reserved.style.width = `${100 * store.reserved / store.most}%`;
    used.style.width = `${100 * store.used / Math.max(store.reserved, 1)}%`;
  }];
}

function section(noun) {
  const title = make('h3'), size = make('code', {title: 'In use, of reserved. What values point to is not counted.'});
  const list = make('div'), rest = make('p.empty');
  $('storage').append(make('div.phase', {}, title, make('span.gap'), size), list, rest);
  const showStores = keyed(list, store => JSON.stringify(store.types), storeRow);
  return ({largest = [], ...all}) => {
    setText(title, counted(all.count, noun));
    setText(size, memory(all));
    setText(rest, `and ${number(all.count - largest.length)} smaller`);
    rest.hidden = all.count === largest.length;
    showStores(largest.map(store => ({...store, most: Math.max(largest[0].reserved, 1)})));
  };
}

const showTables = section('table'), showSparse = section('sparse set');

pollTab('storage', 1000, async signal => {
  const {tables, sparse} = await get('storage', {}, signal);
  showTables(tables);
  showSparse(sparse);
});
