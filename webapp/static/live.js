// Refreshes a lead's panels whenever the server says that the project has changed.

const PAUSE_MS = 400;
const RECONNECT_MS = 2000;

let resting = false;
let missed = false;

function refresh() {
  if (resting) {
    missed = true;
    return;
  }
  document.body.dispatchEvent(new Event("changed"));
  [resting, missed] = [true, false];
  setTimeout(() => {
    resting = false;
    if (missed) refresh();
  }, PAUSE_MS);
}

function connect() {
  const warning = document.getElementById("disconnected");
  const address = new URL(`${warning.dataset.project}live/`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  socket.onmessage = refresh;
  socket.onopen = () => {
    warning.hidden = true;
    refresh();
  };
  socket.onclose = () => {
    warning.hidden = false;
    setTimeout(connect, RECONNECT_MS);
  };
}

connect();
