// These are the buttons of the header, and the notice of a failed Update.

import {game, get, getFile, post} from './api.js';
import {$, make, number, setText} from './dom.js';
import {attempt} from './messages.js';
import {onStatus} from './status.js';

let status = {};

// dismissed is the failure that the user has read. It stays away while it only repeats.
let dismissed = null;
const repeats = failure => dismissed?.restarts === game.restarts && failure.text === dismissed.text && (!dismissed.once || failure.count === dismissed.count);

onStatus(latest => {
  const {paused, undo, failure} = status = latest;
  setText($('pause'), paused ? 'Resume' : 'Pause');
  $('undo').disabled = !undo;
  $('undo').title = undo ? `Undo: ${undo} (Ctrl+Z)` : 'There is nothing to undo';
  setText($('failure'), failure && !repeats(failure) ? `Update failed in frame ${number(failure.frame)}: ${failure.text}` : '');
});

$('dismiss-failure').onclick = () => {
  dismissed = {...status.failure, restarts: game.restarts};
  setText($('failure'), '');
};

// play asks for frames, whose failure is news even if it has been seen before.
const play = (name, body) => attempt(async () => {
  if (dismissed) dismissed = {...dismissed, count: status.failure?.count, once: true};
  await post(name, body);
  if (body?.on === false && (await get('status')).pausedByState) throw new Error('the game is in a state that pauses it; see the States tab');
});

$('pause').onclick = () => play('pause', {on: !status.paused});
$('step').onclick = () => play('step');

let fading;
$('undo').onclick = () => attempt(async () => {
  setText($('undone'), 'Undone: ' + (await post('undo')).undone);
  clearTimeout(fading);
  fading = setTimeout(setText, 4000, $('undone'), '');
});

// Text that is being typed keeps the browser's own undo.
addEventListener('keydown', event => {
  if (event.key.toLowerCase() !== 'z' || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
  if (event.target.matches('.edited, #states input, #go-to, [type=search], [type=password], dialog *')) return;
  event.preventDefault();
  if (!status.readOnly && !event.repeat) $('undo').onclick();
});

$('save').onclick = () => attempt(async () => {
  const href = URL.createObjectURL(await getFile('save'));
  make('a', {href, download: 'world.save'}).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
});
