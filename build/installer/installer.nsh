!include WinMessages.nsh

!macro changeUserPath ARGUMENTS
  nsExec::Exec '"$SYSDIR\WindowsPowerShell\v1.0\powershell.exe" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$INSTDIR\resources\user-path.ps1" ${ARGUMENTS}'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=5000
!macroend

!macro customInstall
  !insertmacro changeUserPath ""
!macroend

!macro customUnInstall
  ${ifNot} ${isUpdated}
    !insertmacro changeUserPath "-Remove"
    ; Start at login, which Electron files under the app's id.
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "${APP_ID}"
  ${endIf}
!macroend
