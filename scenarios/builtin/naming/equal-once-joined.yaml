about: Two tools stay distinct even if joining the server's name to the tool's gives the same name, as with git + hub_pull and git_hub + pull.
advice: Route by a table, not by splitting the name, and give joined names that collide a suffix.
servers:
  git:
    tools: {hub__sync: first, hub_pull: second}
  git__hub:
    tools: {sync: third}
  git_hub:
    tools: {pull: fourth}
prompt: sync and pull
model:
  - calls: [git/hub__sync, git__hub/sync, git/hub_pull, git_hub/pull]
  - say: Done.
varies:
  - lines: "*"
    level: should
    why: To refuse such server names runs no wrong tool, but the model cannot use them all.
