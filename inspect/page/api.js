import {$, setText} from './dom.js';

// The token arrives after the #, which a browser sends to no server.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  sessionStorage.setItem('token', token);
  history.replaceState(null, '', location.pathname);
}
takeToken();
addEventListener('hashchange', takeToken);

$('login').onsubmit = event => {
  event.preventDefault();
  sessionStorage.setItem('token', $('token').value);
  refreshAll();
};

async function call(path, options = {}) {
  const token = sessionStorage.getItem('token');
  const headers = {...options.headers, ...token && {Authorization: 'Bearer ' + encodeURIComponent(token)}};
  let response, text;
  try {
    response = await fetch('api/' + path, {...options, headers});
    text = await response.text();
    options.signal?.throwIfAborted();
  } catch {
    throw Object.assign(new Error('the game cannot be reached; it may have exited'), {status: 0});
  }
  if (response.ok) return JSON.parse(text);
  throw Object.assign(new Error(text.trim()), {status: response.status});
}

export const get = (name, params, signal) => call(`${name}?${new URLSearchParams(params)}`, {signal});

// post makes a change, and then shows its effect everywhere.
export async function post(name, change = {}) {
  try {
    return await call(name, {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(change)});
  } finally {
    refreshAll();
  }
}

// reporting runs an action, and shows its error in a node. It returns whether all went well.
export async function reporting(node, action) {
  try {
    await action();
    setText(node, '');
    return true;
  } catch (error) {
    setText(node, error.message);
    return false;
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
