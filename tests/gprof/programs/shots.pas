{ A procedure that calls a recursive function. }
program shots;

var
  total, i: longint;

function depth(n: longint): longint;
begin
  if n = 0 then
    depth := 0
  else
    depth := depth(n - 1) + 1;
end;

procedure shot;
begin
  total := total + depth(3);
end;

begin
  total := 0;
  for i := 1 to 4 do
    shot;
end.
