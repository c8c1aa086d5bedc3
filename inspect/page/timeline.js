import {get, post} from './api.js';
import {$, bytes, number, setText} from './dom.js';
import {attempt} from './messages.js';
import {onStatus} from './status.js';

// wish turns the present frame into the one to go to. Wishes that come during a rewind are merged.
let wish = null, busy = false;

async function go(to) {
  const earlier = wish ?? (frame => frame);
  wish = frame => to(earlier(frame));
  if (busy) return;
  busy = true;
  await attempt(async () => {
    await post('pause', {on: true}); // Then the kept frames hold still.
    let {frame, history: {first, last}} = await get('status');
    while (wish) {
      [frame, wish] = [Math.min(Math.max(wish(frame), first), last), null];
      await post('rewind', {frame});
    }
  });
  [busy, wish] = [false, null];
}

$('earlier').onclick = () => go(frame => frame - 1);
$('later').onclick = () => go(frame => frame + 1);
$('scrub').onpointerdown = () => go(frame => frame);
$('scrub').oninput = ({target: {valueAsNumber}}) => go(() => valueAsNumber);
$('go-to').onkeydown = ({key, target}) => {
  const frame = Math.round(target.valueAsNumber);
  if (key !== 'Enter' || Number.isNaN(frame)) return;
  target.value = '';
  go(() => frame);
};

onStatus(({frame, history}) => {
  $('timeline').hidden = !history;
  if (!history) return;
  const {first, last, problem} = history;
  $('earlier').disabled = $('later').disabled = $('scrub').disabled = $('go-to').disabled = Boolean(problem);
  Object.assign($('scrub'), {min: first, max: last});
  if (!busy) $('scrub').value = frame;
  setText($('kept'), problem ? 'No history: ' + problem : `frames ${number(first)}–${number(last)} in ${bytes(history.bytes)} of ${bytes(history.limit)}`);
});
