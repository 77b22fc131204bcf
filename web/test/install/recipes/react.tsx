import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { connect } from "./game.gen.ts";
import { readStick } from "./keys.ts";

function Score() {
  const [text, setText] = useState("Connecting…");
  useEffect(() => {
    const mounted = new AbortController();
    connect("/", { signal: mounted.signal })
      .then((client) => {
        const stick = client.input("stick");
        client.onInput(() => stick.set(readStick()));
        client.onFrame(() => {
          const players = client.view("player");
          setText(`${players.get(client.entity)?.score ?? 0} coins, ${players.size} playing`);
        });
      })
      .catch((error) => {
        if (!mounted.signal.aborted) setText(`${error}`);
      });
    return () => mounted.abort();
  }, []);
  return <p>{text}</p>;
}

createRoot(document.body.appendChild(document.createElement("main"))).render(
  <StrictMode>
    <Score />
  </StrictMode>,
);
