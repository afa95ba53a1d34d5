// Adds reconnection, messages and downloads to textual-serve's terminal.
//
// That script opens one WebSocket and has no hooks. So this one gives it a replacement, which stays
// the same object while the real sockets behind it come and go.
"use strict";

(() => {
  const RealWebSocket = window.WebSocket;
  const startTerminal = window.onload;
  const SAVED = "Your labels are saved.";
  // The close codes after which the page waits for the person. See `Ending` in relay.py.
  const ENDINGS = {
    1000: `You have left the app. ${SAVED}`,
    1008: `The server could not read what this page sent. ${SAVED}`,
    1009: `That was too much to paste at once. ${SAVED}`,
    1011: `The app stopped on an error. ${SAVED}`,
    4002: `The app was paused while you were away. ${SAVED}`,
    4003: `This session was continued elsewhere. ${SAVED}`,
  };
  const UNINVITED = 4001;
  const LONGEST_RETRY_MS = 4000;
  const PING_MS = 10000;
  const SILENCE_MS = 15000;

  function showStatus(message, onContinue = null) {
    const button = document.getElementById("continue");
    document.getElementById("message").textContent = message;
    document.getElementById("status").hidden = false;
    button.hidden = !onContinue;
    button.onclick = onContinue;
    if (onContinue) button.focus();
  }

  function hideStatus() {
    document.getElementById("status").hidden = true;
    document.querySelector("#terminal textarea").focus();
  }

  function download(key) {
    const link = document.createElement("a");
    link.href = `download/${encodeURIComponent(key)}`;
    link.download = "";
    link.click();
  }

  class ReconnectingSocket extends EventTarget {
    #address;
    #socket = null;
    #isDrawn = false;
    #retries = 0;
    #silenceTimer = null;

    constructor(address) {
      super();
      this.#address = new URL(address, location.href);
      this.#address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
      this.#address.searchParams.set("tab", crypto.getRandomValues(new Uint32Array(2)).join("-"));
      this.#connect();
      setInterval(() => this.#ping(), PING_MS);
    }

    send(text) {
      const [type, value] = JSON.parse(text);
      if (type === "resize") {
        this.#address.searchParams.set("width", value.width);
        this.#address.searchParams.set("height", value.height);
      }
      // Keys are not kept for later. They would label a screen that the person has not seen.
      const isUnseen = type === "stdin" && !this.#isDrawn;
      if (this.#socket?.readyState === RealWebSocket.OPEN && !isUnseen) {
        this.#socket.send(text);
      }
    }

    #connect() {
      const socket = new RealWebSocket(this.#address);
      socket.binaryType = "arraybuffer";
      socket.onopen = () => this.dispatchEvent(new Event("open"));
      socket.onmessage = (event) => this.#receive(event.data);
      socket.onclose = (event) => this.#closed(event.code);
      this.#socket = socket;
    }

    #receive(data) {
      this.#stopWaitingForAnswer();
      if (typeof data === "string") {
        const [type, value] = JSON.parse(data);
        if (type === "deliver_file_start") download(value);
        return;
      }
      // The app sets up the terminal with a few short messages before it draws.
      if (!this.#isDrawn && data.byteLength > 100) {
        this.#isDrawn = true;
        this.#retries = 0;
        hideStatus();
      }
      this.dispatchEvent(new MessageEvent("message", { data }));
    }

    // A connection that drops in silence would otherwise look open for minutes.
    #ping() {
      if (this.#socket?.readyState !== RealWebSocket.OPEN) return;
      this.#socket.send(JSON.stringify(["ping", ""]));
      this.#silenceTimer ??= setTimeout(() => this.#closed(null), SILENCE_MS);
    }

    #stopWaitingForAnswer() {
      clearTimeout(this.#silenceTimer);
      this.#silenceTimer = null;
    }

    #closed(code) {
      const wasDrawn = this.#isDrawn;
      this.#stopWaitingForAnswer();
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = null;
      this.#isDrawn = false;
      if (code === UNINVITED) {
        document.getElementById("terminal").hidden = true;
        showStatus(`Your invitation has ended. ${SAVED} Ask for a new link to go on.`);
      } else if (code in ENDINGS) {
        showStatus(ENDINGS[code], () => {
          showStatus("Starting…");
          this.#connect();
        });
      } else {
        if (wasDrawn) showStatus(`The connection was lost. ${SAVED} Reconnecting…`);
        this.#retry();
      }
    }

    // A browser does not say why a socket was refused, so a plain request asks the server.
    async #retry() {
      const pause = Math.min(LONGEST_RETRY_MS, 250 * 2 ** this.#retries++);
      await new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random() / 2)));
      const answer = await fetch("ws", { signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => null);
      if (answer?.headers.get("Content-Type")?.startsWith("text/plain")) {
        const reason = await answer.text().catch(() => "");
        if ([401, 403, 429].includes(answer.status)) return showStatus(reason);
        if (answer.status === 503) showStatus(`${reason} Trying again…`);
        if (answer.status === 426 && this.#retries > 4) {
          showStatus(
            "The server answers, but the app cannot connect. Whoever runs it should check " +
              "--public-url, and that the proxy passes WebSockets on. Trying again…",
          );
        }
      }
      this.#connect();
    }
  }

  // In a terminal, Ctrl+C would quit and Ctrl+V would not paste. People expect otherwise of a page.
  function leaveClipboardKeysToBrowser(event) {
    if (event.ctrlKey && !event.altKey && ["c", "v"].includes(event.key)) event.stopPropagation();
  }

  window.addEventListener("keydown", leaveClipboardKeysToBrowser, { capture: true });
  window.WebSocket = ReconnectingSocket;
  // The terminal opens any address that is clicked, but those in a trajectory are not to be trusted.
  window.open = () => null;
  // It also takes options from the page's address.
  history.replaceState(null, "", location.pathname);
  window.onload = async () => {
    // The terminal measures its cells once, so the font has to be there first.
    await document.fonts.load('15px "Roboto Mono"').catch(() => null);
    startTerminal();
  };
})();
