import {get, poll} from './api.js';
import {$, counted, keyed, make, setText} from './dom.js';
import {change} from './messages.js';
import {restoreScroll} from './view.js';

const phaseColors = {
  PrePhysics: '#7fb2ff', Physics: '#4c8dff', PostPhysics: '#7a6ff0', Animation: '#c678dd', AI: '#f0a53c', Audio: '#e06c9f',
  Lifecycle: '#d4c24a', PreRender: '#58c7b5', Render: '#4caf72', PostRender: '#9bc66b', Unphased: '#8b95a7',
};

function duration(ns) {
  const [size, unit] = ns >= 1e9 ? [1e9, 's'] : ns >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  const value = ns / size;
  return `${value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2)} ${unit}`;
}

const mean = times => times.reduce((sum, t) => sum + t, 0) / Math.max(times.length, 1);

// draw stacks a bar for each frame, the newest at the right, and returns each frame's total.
function draw(canvas, frames, systems) {
  const totals = (systems[0]?.times ?? []).map((_, i) => systems.reduce((sum, s) => sum + s.times[i], 0));
  const width = canvas.width = canvas.clientWidth * devicePixelRatio;
  const height = canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext('2d'), scale = height / Math.max(...totals, 1);
  const left = i => Math.round((frames - totals.length + i) * width / frames);
  const tops = totals.map(() => height);
  for (const {phase, times} of systems) {
    context.fillStyle = phaseColors[phase];
    times.forEach((t, i) => {
      const bottom = Math.round(tops[i]), top = Math.round(tops[i] -= t * scale);
      context.fillRect(left(i), top, left(i + 1) - left(i), bottom - top);
    });
  }
  return totals;
}

function phaseRow({phase, fixed}) {
  const swatch = make('span.swatch'), time = make('code.faint');
  swatch.style.background = phaseColors[phase];
  const node = make('div.phase', {}, swatch, make('h3', {}, phase), fixed ? make('span.chip', {}, 'fixed step') : '', make('span.gap'), time);
  return [node, row => setText(time, row.time ? duration(row.time) : '')];
}

function systemRow({name, label}) {
  const box = make('input.switch', {type: 'checkbox', role: 'switch'});
  box.onchange = () => change('enable', {name, on: box.checked});
  const canvas = make('canvas'), time = make('code');
  const node = make('div.system', {}, make('label', {}, box, make('span', {}, label)), canvas, time);
  return [node, system => {
    box.checked = system.enabled;
    box.disabled = document.body.classList.contains('read-only');
    node.title = `${counted(system.runs, 'run')} in all; ran in ${system.ran} of the last ${counted(system.times.length, 'frame')}, for at most ${duration(Math.max(0, ...system.times))}`;
    setText(time, !system.enabled ? 'off' : system.ran ? duration(system.mean) : 'idle');
    queueMicrotask(() => draw(canvas, system.frames, [system])); // once it has a size
  }];
}

const showRows = keyed($('system-list'), row => `${row.phase} ${row.name ?? ''}`, row => row.times ? systemRow(row) : phaseRow(row));

let askedAt = -Infinity;

// The game records times only while it is asked, so this goes on behind the other tabs.
poll(250, async signal => {
  if ($('systems').hidden && performance.now() - askedAt < 1000) return;
  askedAt = performance.now();
  const {frames, systems} = await get('systems', {}, signal);
  if ($('systems').hidden) return;
  const rows = [];
  let heading;
  for (const system of systems) {
    if (system.phase !== heading?.phase) rows.push(heading = {phase: system.phase, fixed: system.fixed, time: 0});
    if (system.enabled) heading.time += system.mean;
    rows.push({...system, frames});
  }
  showRows(rows);
  restoreScroll($('systems'));
  const totals = draw($('graph'), frames, systems);
  setText($('frame-time'), totals.length ? `${duration(mean(totals))} a frame in systems` : systems.length ? 'No frames yet' : 'No systems');
  setText($('frame-peak'), totals.length ? `peak ${duration(Math.max(...totals))}` : '');
});
