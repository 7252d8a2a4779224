"use strict";

const REFRESH_MS = 10_000;
const AFTER_ACTION_MS = [0, 1000, 2500, 5000];
const NOTICE_MS = 6000;
const byId = (id) => document.getElementById(id);
let noticeTimer;
let newestRefresh = 0;

function notify(text, kind) {
  Object.assign(byId("notice"), { textContent: text, className: kind, hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").hidden = true), NOTICE_MS);
}

async function call(method, path, options) {
  const reply = await fetch(path, { method, ...options });
  const body = await reply.json().catch(() => null);
  if (!reply.ok) throw new Error(body?.error?.message ?? `The server answered ${reply.status}.`);
  return body;
}

async function refresh() {
  if (!byId("live") || document.hidden || !getSelection().isCollapsed) return;
  const turn = ++newestRefresh;
  const fresh = await fetchLive().catch(() => null);
  if (turn !== newestRefresh) return;
  byId("outdated").hidden = Boolean(fresh);
  if (!fresh) return;
  const focusable = () => [...byId("live").querySelectorAll("a, button")];
  const focused = focusable().indexOf(document.activeElement);
  byId("live").replaceWith(fresh);
  focusable()[focused]?.focus({ preventScroll: true });
}

async function fetchLive() {
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS * 0.9) });
  if (reply.status === 401) location.reload();
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("live");
}

async function press(button) {
  const { call: request, body, done, then } = button.dataset;
  const headers = body ? { "Content-Type": "application/json" } : {};
  const result = await call(...request.split(" "), { body, headers });
  if (then) return location.assign(then);
  notify(result.enqueued === 0 ? "A check is under way already." : done, "good");
  for (const delay of AFTER_ACTION_MS) setTimeout(refresh, delay);
}

async function signIn() {
  // A header is bytes, and the server reads the token as UTF-8.
  const token = String.fromCharCode(...new TextEncoder().encode(byId("token").value.trim()));
  const reply = await fetch("/admin/session", { method: "POST", headers: { Authorization: `Bearer ${token}` } });
  if (!reply.ok) throw new Error(reply.status < 500 ? "That is not the admin token." : "The server did not answer.");
  location.reload();
}

const report = (error) => notify(error.message, "bad");

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-call]");
  if (button) press(button).catch(report);
});
byId("sign-in")?.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn().catch(report);
});
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);
