import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { queryPostgres } from "../support/servers/postgres";
import type { Run } from "./process";
import type { Setup } from "./project";
import { isLocked, type World } from "./world";

/** What a fault has to work with. The victim stands still in the middle of its run. */
export interface Scene {
  world: World;
  victim: Run;
  random: { below(limit: number): number; pick<T>(items: T[]): T };
  /** Starts another run or an audit, which will stand still at a moment of its own. */
  startRival(command?: string[]): Run;
  /** Calls the checker. */
  look(): Promise<void>;
}

interface Fault {
  appliesTo?(setup: Setup): boolean;
  strike(scene: Scene): Promise<void>;
}

export const FAULTS: Record<string, Fault> = {
  "kill -9": {
    async strike({ victim, random, startRival }) {
      if (random.below(2) === 0) victim.killChildren();
      victim.signal("SIGKILL");
      await victim.ended;
      if (random.below(3) === 0) startRival(["audit"]);
    },
  },
  "pause past the lease": {
    async strike(scene) {
      const { world, victim, random } = scene;
      victim.signal("SIGSTOP");
      await expireLeases(world);
      // With its connection goes the engine's lock, so that the rival can really take over.
      if (random.below(3) > 0) await dropConnections(scene, "data");
      await interleave(scene);
    },
  },
  "dropped connection": {
    async strike(scene) {
      const sides = scene.world.urls.store ? [["data"], ["store"], ["data", "store"]] : [["data"]];
      for (const side of scene.random.pick(sides)) await dropConnections(scene, side);
    },
  },
  "server restart": {
    appliesTo: ({ engine, store }) => engine === "postgres" || store === "postgres",
    strike: ({ world }) => world.server.restart(),
  },
  "full disk": {
    appliesTo: ({ store }) => store === "file" && process.platform === "linux",
    async strike({ world, victim, random }) {
      const used = fs.statSync(`${world.storeFile}-wal`, { throwIfNoEntry: false })?.size ?? 0;
      execFileSync("prlimit", [`--pid=${victim.pid}`, `--fsize=${used + random.pick([0, random.below(40_000)])}`]);
    },
  },
  "competing run": { strike: interleave },
};

/** A rival gets as far as it can, and then the victim goes on while the rival stands still. */
async function interleave({ victim, startRival, look }: Scene) {
  await startRival().stalled();
  await look();
  victim.signal("SIGCONT");
  victim.release();
  await victim.stalled();
}

/** Stands in for waiting 30 seconds. A holder that was stopped inside a store transaction keeps its lease. */
async function expireLeases(world: World) {
  await world.queryStore("UPDATE tollkeeper_leases SET expires_at = 0").catch((error) => {
    if (!isLocked(error)) throw error;
  });
}

async function dropConnections({ world, victim }: Scene, side: string) {
  const url = world.urls[side];
  if (!url) return victim.killChildren();
  const others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
  await queryPostgres(url, `SELECT pg_terminate_backend(pid) FROM ${others} AND backend_type = 'client backend'`);
}
