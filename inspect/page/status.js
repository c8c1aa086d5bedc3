import {game, get, poll, refreshAll, whenSilent} from './api.js';
import {$, counted, number, setText} from './dom.js';
import {clearOutdated} from './messages.js';

const listeners = [];

export const onStatus = listener => listeners.push(listener);

function showState(state, trouble, cause = '') {
  setText($('state'), ($('state').dataset.state = state) + cause);
  setText($('trouble'), trouble ? trouble.message[0].toUpperCase() + trouble.message.slice(1) + '.' : '');
  $('trouble').hidden = !trouble;
  $('login').hidden = trouble?.status !== 401;
  document.body.classList.toggle('stale', Boolean(trouble));
}

const showTrouble = error => showState(error.status === 504 ? 'stalled' : 'offline', error);
whenSilent(showTrouble);

poll(500, async signal => {
  const status = await get('status', {}, signal);
  const reconnected = document.body.classList.contains('stale'), restarted = game.started !== 0 && status.started !== game.started;
  Object.assign(game, {started: status.started, timeout: status.timeout, clock: status.now - performance.now()});
  if (restarted) game.restarts++;
  clearOutdated(restarted);
  showState(status.paused ? 'paused' : 'running', null, status.pausedByState ? ' by a game state' : '');
  setText($('census'), `${counted(status.entities, 'entity', 'entities')}, frame ${number(status.frame)}`);
  $('read-only').hidden = !status.readOnly;
  document.body.classList.toggle('read-only', status.readOnly);
  for (const listener of listeners) listener(status);
  if (reconnected || restarted) refreshAll();
}, showTrouble);
