@echo off
rem The command line of the installed app. It runs on the app's own binary, so it needs no Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Gangway.exe" "%~dp0..\app.asar\dist\main\cli.js" %*
exit /b %errorlevel%
