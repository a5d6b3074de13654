import { createHash } from "node:crypto";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";
import { engine } from "./build/engine.ts";
import { manual } from "./build/manual.ts";
import { FRAME_SCRIPT } from "./src/apart/frame.ts";

const frameHash = createHash("sha256").update(FRAME_SCRIPT).digest("base64");

export default defineConfig({
  base: "./",
  build: { chunkSizeWarningLimit: 1_000 },
  worker: { format: "es" },
  plugins: [
    engine(),
    manual(),
    { name: "frame-hash", transformIndexHtml: (html) => html.replace("FRAME_HASH", frameHash) },
    VitePWA({
      manifest: false,
      injectRegister: false,
      workbox: {
        globPatterns: ["**/*"],
        maximumFileSizeToCacheInBytes: 20_000_000,
        dontCacheBustURLsMatching: /^(assets|engine)\//,
        ignoreURLParametersMatching: [/./],
        navigateFallback: null,
        clientsClaim: true,
      },
    }),
  ],
});
