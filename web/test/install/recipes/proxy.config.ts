import { defineConfig } from "vite";

export default defineConfig({
  server: {
    host: "127.0.0.1",
    proxy: { "/tactus": { target: "http://127.0.0.1:8080", ws: true } },
  },
});
