export function offerReload() {}
export function showLobby() {}
