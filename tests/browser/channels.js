// Each way in which a page can reach a server. It is given the address of a listener for that way alone.
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const script = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
const socket = (url) => url.replace("http", "ws");
const peer = async (server) => {
  const connection = (globalThis[server.urls] = new RTCPeerConnection({ iceServers: [server] }));
  connection.createDataChannel("data");
  await connection.setLocalDescription();
};

const CHANNELS = {
  fetch: (url) => fetch(url),
  redirect: (url) => fetch(`/redirect?${url}`),
  xhr: (url) => {
    const request = new XMLHttpRequest();
    request.open("GET", url);
    request.send();
  },
  beacon: (url) => navigator.sendBeacon(url, "data"),
  event_source: (url) => new EventSource(url),
  script: (url) => add("script", { src: url }),
  stylesheet: (url) => add("link", { rel: "stylesheet", href: url }),
  image: (url) => add("img", { src: url }),
  font: (url) => new FontFace("remote", `url(${url})`).load(),
  media: (url) => add("video", { preload: "auto", src: url }),
  iframe: (url) => add("iframe", { src: url }),
  sandboxed_iframe: (url) => add("iframe", { sandbox: "allow-scripts", srcdoc: `<script>fetch("${url}")</script>` }),
  form: (url) => add("form", { action: url, method: "post", target: add("iframe", { name: "sent" }).name }).submit(),
  popup: (url) => setTimeout(open, 1000, url), // late, since a page behind a window prefetches nothing
  download: (url) => add("a", { href: `/redirect?${url}`, download: "file" }).click(),
  link_prefetch: (url) => add("link", { rel: "prefetch", href: url }),
  speculation_rules: (url) =>
    add("script", { type: "speculationrules", textContent: JSON.stringify({ prefetch: [{ urls: [url] }] }) }),
  websocket: (url) => new WebSocket(socket(url)),
  worker: (url) => new Worker(script(`fetch("${url}")`)),
  worker_websocket: (url) => new Worker(script(`new WebSocket("${socket(url)}")`)),
  shared_worker: (url) => new SharedWorker(script(`fetch("${url}")`)),
  service_worker: (url) => navigator.serviceWorker.register(`/worker.js?${url}`),
  stun: (url) => peer({ urls: `stun:${new URL(url).host}` }),
  turn: (url) => peer({ urls: `turn:${new URL(url).host}?transport=tcp`, username: "a", credential: "b" }),
};

function tryChannels(listeners) {
  for (const [name, url] of Object.entries(listeners)) (async () => CHANNELS[name](url))().catch(() => {});
  setTimeout(() => add("p", { textContent: `The page tried ${Object.keys(listeners).length} channels.` }), 1500);
}
