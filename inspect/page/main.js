import {get, poll, post, refreshAll, reporting} from './api.js';
import {$, counted, setText} from './dom.js';
import './entity.js';
import './storage.js';
import './systems.js';
import './tree.js';

let paused = false;

function showState(state, trouble) {
  setText($('state'), $('state').dataset.state = state);
  setText($('trouble'), trouble ? trouble.message[0].toUpperCase() + trouble.message.slice(1) + '.' : '');
  $('trouble').hidden = !trouble;
  $('login').hidden = trouble?.status !== 401;
  document.body.classList.toggle('stale', Boolean(trouble));
}

poll(500, async signal => {
  const status = await get('status', {}, signal);
  const reconnected = document.body.classList.contains('stale');
  paused = status.paused;
  showState(paused ? 'paused' : 'running');
  setText($('census'), counted(status.entities, 'entity', 'entities'));
  setText($('pause'), paused ? 'Resume' : 'Pause');
  $('read-only').hidden = !status.readOnly;
  document.body.classList.toggle('read-only', status.readOnly);
  if (reconnected) refreshAll();
}, error => showState(error.status === 504 ? 'stalled' : 'offline', error));

$('pause').onclick = () => reporting($('system-error'), () => post('pause', {on: !paused}));
$('step').onclick = () => reporting($('system-error'), () => post('step'));

function showTab(chosen) {
  for (const tab of $('tabs').children) {
    tab.ariaSelected = tab === chosen;
    $(tab.getAttribute('aria-controls')).hidden = tab !== chosen;
  }
  refreshAll();
}
for (const tab of $('tabs').children) tab.onclick = () => showTab(tab);
showTab($('tabs').firstElementChild);
