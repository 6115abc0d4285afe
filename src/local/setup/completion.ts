import type { InputOf } from '../../contract/index.ts';
import type { LocalHandler } from '../handler.ts';

/** The completion script of each shell. It asks `surf` at every Tab, so a saved copy does not go out of date. */
const scripts: Record<InputOf<'completion'>['shell'], string> = {
  bash: `_surf() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    case $word in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *) COMPREPLY+=("$word") ;;
    esac
  done < <(surf __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _surf surf`,
  zsh: `#compdef surf
_surf() {
  local -a offers=(\${(f)"$(surf __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  case $offers[1] in
    :files) compset -P '--*='; _files ;;
    :folders) compset -P '--*='; _files -/ ;;
    *) offers=(\${offers/$'\\t'/:}); _describe surf offers ;;
  esac
}
if [[ $funcstack[1] == _surf ]]; then _surf; else compdef _surf surf; fi`,
  fish: `function __surf_complete
  set -l word (commandline -ct)
  set -l offers (surf __complete (commandline -opc)[2..] "$word" 2>/dev/null)
  switch "$offers[1]"
    case :files
      __fish_complete_path "$word"
    case :folders
      __fish_complete_directories "$word"
    case '*'
      string join \\n -- $offers
  end
end
complete -c surf -f -a '(__surf_complete)'`,
};

export const completion: LocalHandler<'completion'> = async ({ shell }) => ({ script: scripts[shell] });
