// A game that lists rooms or has queues also has zones under these names, which run none of its rules.

export const roomListZone = "tactus/rooms";

export const queueZone = (queue: string): string => `tactus/queue/${queue}`;

export const isQueueZone = (zone: string): boolean => zone.startsWith(queueZone(""));

/** The most bytes of JSON in join data, parameters or a filter. */
export const maxData = 2048;

/** The most rooms that one client is shown. */
export const maxRoomList = 100;
