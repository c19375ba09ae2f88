build: rustc --edition 2021 -O -o bot bot.rs
command: ./bot
