import {$} from './dom.js';

// The token arrives after the #, which a browser sends to no server.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  sessionStorage.setItem('token', token);
  history.replaceState(null, '', location.pathname);
}
takeToken();
addEventListener('popstate', takeToken);

$('login').onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem('token', $('token').value);
  refreshAll();
};

// game is what the latest status said of the game's process. clock is how far
// its time is ahead of performance.now(), or a little less.
export const game = {started: 0, restarts: 0, timeout: 5000, clock: performance.timeOrigin};

// grace is how much longer than the game's own timeout the page waits for an answer.
const grace = 1000;

const failure = (status, message) => Object.assign(new Error(message), {status});

const silence = sequel =>
  failure(504, `the game has not answered for ${Math.round((game.timeout + grace) / 1000)} s; it may be stopped in a debugger${sequel}`);

// A process that is frozen accepts requests and says nothing, so only a timer notices.
let watchdog, onSilence;

export function whenSilent(listener) {
  onSilence = listener;
}

function watch() {
  watchdog ??= setTimeout(() => {
    watchdog = undefined;
    if (!document.hidden) onSilence(silence(''));
  }, game.timeout + grace);
}

// call returns the body of the reply, as read by the method of Response that is named.
async function call(path, options = {}, as = 'json') {
  const token = sessionStorage.getItem('token');
  const headers = {...options.headers, ...token && {Authorization: 'Bearer ' + encodeURIComponent(token)}};
  let response, body;
  watch();
  try {
    response = await fetch('api/' + path, {...options, headers});
    body = await response[response.ok ? as : 'text']();
    options.signal?.throwIfAborted();
  } catch (error) {
    if (error.name === 'TimeoutError') throw silence(', and will not make this change unless it had begun to');
    throw failure(0, 'the game cannot be reached; it may have exited');
  } finally {
    if (!options.signal?.aborted) watchdog = void clearTimeout(watchdog);
  }
  if (response.ok) return body;
  throw failure(response.status, body.trim());
}

export const get = (name, params, signal) => call(`${name}?${new URLSearchParams(params)}`, {signal});

export const getFile = name => call(name, {}, 'blob');

// post makes a change, and then shows its effect everywhere.
export async function post(name, change = {}) {
  const body = JSON.stringify({...change, deadline: Math.round(game.clock + performance.now() + game.timeout)});
  try {
    return await call(name, {method: 'POST', headers: {'Content-Type': 'application/json'}, body, signal: AbortSignal.timeout(game.timeout + grace)});
  } finally {
    refreshAll();
  }
}

// isOutage tells an error about the connection or the game from one about a request.
export const isOutage = error => [0, 401, 403, 502, 503, 504].includes(error.status);

const pollers = [];

export function refreshAll() {
  for (const refresh of pollers) refresh();
}
document.addEventListener('visibilitychange', refreshAll);

// poll calls load(signal) over and over while the page is visible, less often if
// it is slow. The function that it returns drops the call in flight and starts anew.
export function poll(interval, load, onError = () => {}) {
  let timer, controller;
  async function refresh() {
    clearTimeout(timer);
    controller?.abort();
    if (document.hidden) return;
    const {signal} = controller = new AbortController();
    const start = performance.now();
    let pause = interval;
    try {
      await load(signal);
      pause = Math.min(2 * (performance.now() - start), 2000);
    } catch (error) {
      if (error.status === undefined) reportError(error);
      else if (!signal.aborted) onError(error);
      pause = 1000;
    }
    if (!signal.aborted) timer = setTimeout(refresh, Math.max(interval, pause));
  }
  pollers.push(refresh);
  return refresh;
}
