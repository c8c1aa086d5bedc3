import {get} from './api.js';
import {$, bytes, counted, keyed, make, number, pager, refList, setText} from './dom.js';
import {pollTab} from './tabs.js';

const pageSize = 100;
let from = 0;

const figures = c => [
  ['Round trip', `${c.roundTrip.toFixed(1)} ticks`],
  ['Loss', `${(100 * c.loss).toFixed(1)}%`],
  ['Silent for', counted(c.silence, 'tick')],
  ['Entities', number(c.entities)],
  ['Waiting', number(c.waiting)],
  ['Inputs', number(c.inputs)],
  ['Last packet', bytes(c.lastBytes)],
  ['Packets', number(c.packets)],
  ['Sent', bytes(c.bytes)],
];

const shares = c => Object.entries(c.bytesByType ?? {}).sort((a, b) => b[1] - a[1]).map(([name, n]) => [name, bytes(n)]);

const figureList = parent => keyed(parent, ([name]) => name, ([name]) => {
  const value = make('code');
  return [make('div.line', {}, make('span.key', {}, name), make('span.gap'), value), ([, text]) => setText(value, text)];
});

function clientRow({place}) {
  const [avatar, totals, byType] = [make('span.refs'), make('div.figures'), make('div.figures')];
  const [showAvatar, showTotals, showShares] = [refList(avatar), figureList(totals), figureList(byType)];
  const node = make('div.store', {}, make('div.line', {}, make('h3', {}, `Client ${place + 1}`), avatar), totals,
    make('details', {}, make('summary.faint', {}, 'Sent by type'), byType));
  return [node, client => {
    showAvatar(client.avatar && [client.avatar]);
    showTotals(figures(client));
    showShares(shares(client));
  }];
}

function turn(by) {
  from = Math.max(0, from + by * pageSize);
  refresh();
}

const showServers = keyed($('server-list'), () => 'server', () => {
  const [title, ticks, pages, list] = [make('h3'), make('code.faint'), make('div.bar'), make('div')];
  const showPager = pager(pages), showClients = keyed(list, client => client.place, clientRow);
  return [make('div', {}, make('div.phase', {}, title, make('span.gap'), ticks), pages, list), ({count, clients, ...server}) => {
    setText(title, counted(count, 'client'));
    setText(ticks, `tick ${number(server.ticks)}`);
    pages.hidden = count <= pageSize && from === 0;
    showPager({first: from, shown: clients.length, total: count, less: from > 0, more: from + pageSize < count, turn});
    showClients(clients.map((client, i) => ({...client, place: from + i})));
  }];
});

const refresh = pollTab('clients', 500, async signal => {
  const servers = await get('clients', {from}, signal);
  if (from > 0 && servers.every(server => server.count <= from)) return turn(-1);
  showServers(servers);
  $('no-servers').hidden = servers.length > 0;
});
